"""Prints what annif-client gets from a server. Arguments: the API's address, then texts."""

import json
import sys

from annif_client import AnnifClient

client, texts = AnnifClient(sys.argv[1]), sys.argv[2:]
projects = [project["project_id"] for project in client.projects]
project = client.get_project(projects[0])["project_id"]
single = [client.suggest(project, text, limit=3) for text in texts]
documents = [{"document_id": str(at), "text": text} for at, text in enumerate(texts)]
batch = client.suggest_batch(project, documents, limit=3)
assert [answer["document_id"] for answer in batch] == [document["document_id"] for document in documents]
print(json.dumps({"projects": projects, "single": single, "batch": [answer["results"] for answer in batch]}))
