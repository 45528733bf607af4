//! Who may ask: the token, and the Host and Origin checks that keep other websites out.

use super::message::Problem;
use anyhow::{Result, anyhow, ensure};
use hyper::StatusCode;
use hyper::header::{AUTHORIZATION, HOST, HeaderName, ORIGIN};
use hyper::http::request::Parts;
use hyper::http::uri::Authority;
use percent_encoding::percent_decode_str;
use std::net::IpAddr;

const SHORTEST_TOKEN: usize = 16;

pub struct Guard {
    pub token: String,
    on_loopback: bool,
    hosts: Vec<String>,
}

impl Guard {
    /// Without a `token`, it makes a random one.
    pub fn new(address: IpAddr, hosts: Vec<String>, token: Option<String>) -> Result<Guard> {
        let token = token.map_or_else(random_token, Ok)?;
        let fits_in_path = token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        ensure!(
            token.len() >= SHORTEST_TOKEN && fits_in_path,
            "the token must be at least {SHORTEST_TOKEN} letters, digits, - or _; `openssl rand -hex 16` makes one"
        );
        Ok(Guard { token, on_loopback: address.is_loopback(), hosts })
    }

    /// The request's path in decoded parts, without the token that may lead it.
    pub fn admit(&self, head: &Parts) -> Result<Vec<String>, Problem> {
        let header = |name: HeaderName| head.headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = header(HOST).unwrap_or_default();
        let is_local = self.check_host(host)?;
        let is_own = |origin: &str| origin.split_once("://").is_some_and(|(_, from)| from.eq_ignore_ascii_case(host));
        if !header(ORIGIN).is_none_or(is_own) {
            return Err(Problem::new(StatusCode::FORBIDDEN, "pages from other origins may not call this server"));
        }

        let parts = head.uri.path().split('/').filter(|part| !part.is_empty());
        let mut path: Vec<String> = parts.map(|part| percent_decode_str(part).decode_utf8_lossy().into()).collect();
        let in_path = path.first().is_some_and(|first| self.is_token(first));
        path.drain(..usize::from(in_path));
        let bearer = header(AUTHORIZATION).and_then(|value| value.split_once(' '));
        let in_header = bearer.is_some_and(|(kind, token)| kind.eq_ignore_ascii_case("bearer") && self.is_token(token));
        if in_path || in_header || (is_local && is_annif_route(&path)) {
            return Ok(path);
        }
        let detail = "this needs the token: open the address that `docsort serve` printed, \
                      or send the header `Authorization: Bearer TOKEN`";
        Err(Problem::new(StatusCode::UNAUTHORIZED, detail).with("www-authenticate", "Bearer"))
    }

    /// Any website can point its own name at this machine, so names must be known. The port may be a tunnel's.
    /// Answers whether the request is one that only this machine can make.
    fn check_host(&self, host: &str) -> Result<bool, Problem> {
        let host: Authority = host.parse().map_err(|_| Problem::bad("the Host header is missing or malformed"))?;
        let address = host.host().trim_matches(['[', ']']).parse::<IpAddr>().ok();
        if host.host().eq_ignore_ascii_case("localhost") || address.is_some_and(|address| address.is_loopback()) {
            return Ok(self.on_loopback);
        }
        let is_named = self.hosts.iter().any(|name| name.eq_ignore_ascii_case(host.host()));
        if is_named || (address.is_some() && !self.on_loopback) {
            return Ok(false);
        }
        let detail = format!("this server does not answer to {0}; if it should, add --allow-host {0}", host.host());
        Err(Problem::new(StatusCode::FORBIDDEN, detail))
    }

    /// Takes as long wherever the first difference is.
    fn is_token(&self, given: &str) -> bool {
        let differences =
            given.bytes().zip(self.token.bytes()).fold(0, |all, (a, b)| std::hint::black_box(all | a ^ b));
        given.len() == self.token.len() && differences == 0
    }
}

/// Annif's routes show no file or folder, and change nothing.
fn is_annif_route(path: &[String]) -> bool {
    path.first().is_some_and(|first| first == "v1") && path.get(1).is_none_or(|second| second != "folders")
}

fn random_token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot make a random token: {error}"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

#[cfg(test)]
mod tests {
    use super::super::message::Reply;
    use super::*;

    const TOKEN: &str = "0123456789abcdef";

    #[test]
    fn beyond_loopback_every_route_needs_the_token() {
        let guard = Guard::new([0, 0, 0, 0].into(), vec!["archive.test".into()], Some(TOKEN.into())).unwrap();
        let status = |host: &str, path: &str| {
            let (head, ()) = hyper::Request::get(path).header(HOST, host).body(()).unwrap().into_parts();
            guard.admit(&head).map_or_else(|problem| Reply::from(problem).status.as_u16(), |_| 200)
        };
        for path in ["/", "/v1/", "/v1/projects", "/v1/openapi.json", "/page.css", "/review/inbox"] {
            for host in ["localhost:5000", "127.0.0.1:5000", "[::1]:5000", "192.0.2.7:5000", "Archive.test"] {
                assert_eq!(status(host, path), 401, "{host}{path}");
                assert_eq!(status(host, &format!("/{TOKEN}{path}")), 200, "{host}{path}");
            }
            assert_eq!(status("other.test", &format!("/{TOKEN}{path}")), 403);
        }
    }
}
