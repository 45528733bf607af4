docsort predictions 1
{"file":"statement.txt","folder":"Money/Bank","confidence":0.9912,"reason":null}
