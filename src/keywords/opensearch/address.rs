//! A cluster's address and an index's name, checked so that either is safe in a request and in a message.

use anyhow::{Context, Error, Result, ensure};
use serde::{Deserialize, Serialize};
use std::{fmt, net::IpAddr};
use ureq::http::Uri;

/// Scheme, host, port and perhaps a path. Never credentials.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Address(String);

impl TryFrom<String> for Address {
    type Error = Error;

    /// No message repeats the text, which may hold a password.
    fn try_from(text: String) -> Result<Address> {
        const FORM: &str = "OpenSearch's address must look like https://search.example.org:9200";
        ensure!(
            !text.contains('@'),
            "keep credentials out of OpenSearch's address; set DOCSORT_OPENSEARCH_USER and DOCSORT_OPENSEARCH_PASSWORD"
        );
        let uri: Uri = text.trim().parse().ok().filter(|_| !text.contains(['?', '#'])).context(FORM)?;
        let (scheme, authority) = uri.scheme_str().zip(uri.authority()).context(FORM)?;
        let port_is_sound = authority.port().is_some() || authority.as_str() == authority.host();
        ensure!(matches!(scheme, "http" | "https") && port_is_sound, FORM);
        Ok(Address(format!("{scheme}://{}{}", authority.as_str().to_lowercase(), uri.path().trim_end_matches('/'))))
    }
}

impl Address {
    pub(super) fn is_encrypted(&self) -> bool {
        self.0.starts_with("https:")
    }

    pub(super) fn is_loopback(&self) -> bool {
        let is_local = |host: &str| {
            host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
        };
        self.0.parse().is_ok_and(|uri: Uri| uri.host().is_some_and(is_local))
    }
}

/// An index or an alias; for reading, also several of them, with `,` and `*`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct IndexName(String);

impl TryFrom<String> for IndexName {
    type Error = Error;

    fn try_from(name: String) -> Result<IndexName> {
        let is_plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit();
        ensure!(
            name.starts_with(is_plain) && name.chars().all(|letter| is_plain(letter) || "-_.,*".contains(letter)),
            "{name:?} cannot name an index; use lower-case letters and digits, and after the first also `-`, `_` and `.`"
        );
        Ok(IndexName(name))
    }
}

impl IndexName {
    pub(super) fn is_pattern(&self) -> bool {
        self.0.contains([',', '*'])
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl fmt::Display for IndexName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(text: &str) -> Result<Address> {
        text.to_owned().try_into()
    }

    #[test]
    fn spellings_of_one_address_are_equal() {
        assert_eq!(address(" HTTPS://Example.org:9200/os/ ").unwrap().0, "https://example.org:9200/os");
    }

    #[test]
    fn a_refusal_never_repeats_a_password() {
        for text in
            ["https://me:secret@host", "me:secret", "https://me:secret", "http://host?key=secret", "ftp://secret"]
        {
            assert!(!format!("{:#}", address(text).unwrap_err()).contains("secret"), "{text}");
        }
    }

    #[test]
    fn only_this_machine_is_loopback() {
        let is_loopback = |text| address(text).unwrap().is_loopback();
        assert!(["http://localhost:9200", "http://127.0.0.1", "https://[::1]:9200"].into_iter().all(is_loopback));
        assert!(!["http://localhost.example.org", "http://127.0.0.1.example.org"].into_iter().any(is_loopback));
    }

    #[test]
    fn an_index_name_cannot_change_the_request() {
        for name in ["", "..", "_all", "a/b", "a?b", "a%2fb", "Papers", "a b"] {
            assert!(IndexName::try_from(name.to_owned()).is_err(), "{name}");
        }
    }
}
