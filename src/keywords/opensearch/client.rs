//! Requests to a cluster: who gets texts and credentials, TLS, back-off, and telling a whole answer from a partial one.

use super::Address;
use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use std::time::Duration;
use ureq::http::{HeaderValue, Method, Request, header};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Above the minute for which the server itself waits for a shard, so that its own reason arrives first.
const TIMEOUT: Duration = Duration::from_secs(90);
const LARGEST_ANSWER: u64 = 256 << 20;
/// The pause doubles each time: about half a minute in all.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const RETRIES: u32 = 7;

pub struct Client {
    address: Address,
    agent: ureq::Agent,
    authorization: Option<HeaderValue>,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(format!("DOCSORT_OPENSEARCH_{name}")).ok().filter(|value| !value.is_empty())
}

impl Client {
    /// For an address that the user named.
    pub fn new(address: &Address) -> Result<Client> {
        Client::with(address, authorization()?)
    }

    /// For an address in a model, which someone else may have made. Unless the user confirms it, it gets no
    /// credentials, and no text leaves this machine.
    pub fn for_stored(address: &Address) -> Result<Client> {
        if variable("URL").map(Address::try_from).transpose()?.as_ref() == Some(address) {
            return Client::new(address);
        }
        ensure!(
            address.is_loopback(),
            "the model would send your texts to {address}; if that is your cluster, name it with --opensearch or in \
             DOCSORT_OPENSEARCH_URL"
        );
        Client::with(address, None)
    }

    fn with(address: &Address, authorization: Option<HeaderValue>) -> Result<Client> {
        ensure!(
            authorization.is_none() || address.is_encrypted() || address.is_loopback(),
            "credentials are not sent unencrypted to {address}; use an https address"
        );
        #[allow(deprecated, reason = "the only way to choose ring, which builds far quicker than the default provider")]
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into())
            .root_certs(authorities()?);
        let mut config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_global(Some(TIMEOUT))
            .tls_config(tls.build());
        if address.is_loopback() {
            config = config.proxy(None);
        }
        Ok(Client { address: address.clone(), agent: config.build().into(), authorization })
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        self.call(Method::GET, path, "")
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Value> {
        self.call(Method::POST, path, &body.to_string())
    }

    pub fn call(&self, method: Method, path: &str, body: &str) -> Result<Value> {
        let mut backoff = Backoff::default();
        loop {
            // As text, because a broken pipe would otherwise pass for a closed standard output, which is no error.
            let (status, bytes) = self.exchange(&method, path, body).map_err(|cause| self.unreachable(&cause))?;
            let answer: Value = serde_json::from_slice(&bytes).unwrap_or_default();
            let refusal = || format!("OpenSearch at {} answered {status}: {}", self.address, reason(&answer["error"]));
            match status {
                200..300 if answer.is_object() => return Ok(answer),
                200..=399 => {
                    bail!("{} does not answer as OpenSearch does (status {status}); check the address", self.address)
                }
                401 if self.authorization.is_none() => {
                    bail!(
                        "OpenSearch at {} wants credentials; set DOCSORT_OPENSEARCH_USER and DOCSORT_OPENSEARCH_PASSWORD, \
                     and name the address with --opensearch or in DOCSORT_OPENSEARCH_URL",
                        self.address
                    )
                }
                401 => bail!("OpenSearch at {} refused the credentials in DOCSORT_OPENSEARCH_*", self.address),
                429 | 502..=504 => backoff.wait(refusal)?,
                _ => bail!(refusal()),
            }
        }
    }

    fn exchange(&self, method: &Method, path: &str, body: &str) -> Result<(u16, Vec<u8>), ureq::Error> {
        let kind = if body.ends_with('\n') { "application/x-ndjson" } else { "application/json" };
        let mut request = Request::builder().method(method).uri(format!("{}/{path}", self.address));
        if let Some(authorization) = &self.authorization {
            request = request.header(header::AUTHORIZATION, authorization);
        }
        let mut response = if body.is_empty() {
            self.agent.run(request.body(())?)
        } else {
            self.agent.run(request.header(header::CONTENT_TYPE, kind).body(body)?)
        }?;
        Ok((response.status().as_u16(), response.body_mut().with_config().limit(LARGEST_ANSWER).read_to_vec()?))
    }

    fn unreachable(&self, cause: &ureq::Error) -> anyhow::Error {
        let remedy = if cause.to_string().contains("UnknownIssuer") {
            "name its certificate authority's PEM file in DOCSORT_OPENSEARCH_CA"
        } else {
            "check the address, and that the server is running"
        };
        anyhow!("no complete answer from OpenSearch at {} ({cause}); {remedy}", self.address)
    }

    /// Sends the entries of a `_bulk` or `_msearch` request, and again those that the server was too busy for.
    /// Its status is 200 even when entries fail, so the caller must check each result.
    pub fn post_each(
        &self,
        path: &str,
        entries: &[String],
        results: impl Fn(Value) -> Vec<Value>,
    ) -> Result<Vec<Value>> {
        let mut all = vec![Value::Null; entries.len()];
        let (mut waiting, mut backoff) = (Vec::from_iter(0..entries.len()), Backoff::default());
        while !waiting.is_empty() {
            let body: String = waiting.iter().map(|&at| &*entries[at]).collect();
            let answered = results(self.call(Method::POST, path, &body)?);
            ensure!(answered.len() == waiting.len(), "OpenSearch at {} answered only part of a request", self.address);
            waiting.iter().zip(answered).for_each(|(&at, result)| all[at] = result);
            waiting.retain(|&at| was_turned_away(&all[at]));
            if let Some(&at) = waiting.first() {
                backoff.wait(|| format!("OpenSearch at {} is busy: {}", self.address, failure(&all[at])))?;
            }
        }
        Ok(all)
    }
}

fn authorization() -> Result<Option<HeaderValue>> {
    let text = match (variable("USER"), variable("PASSWORD"), variable("TOKEN")) {
        (None, None, None) => return Ok(None),
        (Some(user), Some(password), None) => format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))),
        (None, None, Some(token)) => format!("Bearer {}", token.trim()),
        _ => {
            bail!("set both DOCSORT_OPENSEARCH_USER and DOCSORT_OPENSEARCH_PASSWORD, or else DOCSORT_OPENSEARCH_TOKEN")
        }
    };
    let mut value = HeaderValue::try_from(text).context("DOCSORT_OPENSEARCH_TOKEN is not a token")?;
    value.set_sensitive(true);
    Ok(Some(value))
}

fn authorities() -> Result<RootCerts> {
    let Some(path) = variable("CA") else { return Ok(RootCerts::WebPki) };
    let pem = std::fs::read(&path).with_context(|| format!("cannot read {path}, which DOCSORT_OPENSEARCH_CA names"))?;
    let certificate = |item| if let Ok(PemItem::Certificate(certificate)) = item { Some(certificate) } else { None };
    let certificates: Vec<_> = parse_pem(&pem).filter_map(certificate).collect();
    ensure!(!certificates.is_empty(), "{path}, which DOCSORT_OPENSEARCH_CA names, holds no PEM certificate");
    Ok(certificates.into())
}

#[derive(Default)]
struct Backoff(u32);

impl Backoff {
    /// The pause is partly random, so that clients turned away together do not return together.
    fn wait(&mut self, why: impl FnOnce() -> String) -> Result<()> {
        ensure!(self.0 < RETRIES, "{}; gave up after {RETRIES} more tries", why());
        std::thread::sleep((FIRST_PAUSE * (1 << self.0)).mul_f32(0.75 + fastrand::f32() / 2.0));
        self.0 += 1;
        Ok(())
    }
}

/// The elements of a JSON array; none for anything else.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn was_turned_away(result: &Value) -> bool {
    let is_overload = |failure: &Value| {
        let kind = failure["reason"]["type"].as_str().unwrap_or_default();
        kind.ends_with("rejected_execution_exception") || kind == "circuit_breaking_exception"
    };
    result["status"] == 429 || list(&result["_shards"]["failures"]).iter().any(is_overload)
}

fn reason(error: &Value) -> &str {
    let places = [&error["root_cause"][0]["reason"], &error["reason"], &error["type"], error];
    places.into_iter().find_map(Value::as_str).unwrap_or("no reason given")
}

/// Why an entry or one of its shards failed.
pub fn failure(result: &Value) -> &str {
    reason(result.get("error").unwrap_or(&result["_shards"]["failures"][0]["reason"]))
}

/// By default a search succeeds with whatever the shards that answered in time have found.
pub fn ensure_whole(result: &Value) -> Result<()> {
    ensure!(result.get("error").is_none(), "OpenSearch could not search: {}", failure(result));
    let (answered, all) = (&result["_shards"]["successful"], &result["_shards"]["total"]);
    ensure!(
        all.as_u64() > Some(0) && answered == all,
        "only {answered} of the index's {all} shards answered ({}); check the cluster's health",
        failure(result)
    );
    ensure!(result["timed_out"] != true, "OpenSearch ran out of time before it had searched the whole index");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_alone_cannot_send_texts_off_this_machine() {
        let address = Address::try_from("https://search.invalid".to_owned()).unwrap();
        assert!(Client::for_stored(&address).err().unwrap().to_string().contains("would send your texts"));
    }

    #[test]
    fn credentials_leave_this_machine_only_encrypted() {
        let client = |address: &str| Client::with(&address.to_owned().try_into()?, Some(HeaderValue::from_static("x")));
        assert!(client("http://search.invalid").is_err());
        assert!(client("https://search.invalid").is_ok() && client("http://127.0.0.1:9200").is_ok());
    }
}
