//! A whole request in, a whole reply or a problem out.

use crate::read::decode;
use hyper::body::Bytes;
use hyper::header::CONTENT_TYPE;
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use percent_encoding::percent_decode;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use std::fmt::Display;
use std::str::FromStr;

const FORM: &str = "application/x-www-form-urlencoded";
pub const JSON: &str = "application/json";
const MOST_FIELDS: usize = 1000;

pub struct Request {
    pub head: Parts,
    pub body: Vec<u8>,
}

pub struct Reply {
    pub status: StatusCode,
    pub content_type: &'static str,
    pub header: Option<(&'static str, String)>,
    pub body: Bytes,
}

/// A refusal or failure, sent as RFC 9457 has it.
#[derive(Debug)]
pub struct Problem {
    status: StatusCode,
    detail: String,
    header: Option<(&'static str, String)>,
}

pub type Handled = Result<Reply, Problem>;

/// The fields of a form or a query.
pub struct Fields(Vec<(String, String)>);

impl Request {
    pub fn must_be(&self, method: Method) -> Result<&Request, Problem> {
        if self.head.method == method || (self.head.method == Method::HEAD && method == Method::GET) {
            return Ok(self);
        }
        Err(Problem::new(StatusCode::METHOD_NOT_ALLOWED, format!("use {method} here")).with("allow", method))
    }

    pub fn query(&self) -> Result<Fields, Problem> {
        Fields::parse(self.head.uri.query().unwrap_or_default().as_bytes())
    }

    pub fn form(&self) -> Result<Fields, Problem> {
        Fields::parse(self.posted(FORM)?)
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        serde_json::from_str(&decode(self.posted(JSON)?))
            .map_err(|error| Problem::bad(format!("the body is not the JSON expected: {:.300}", error.to_string())))
    }

    fn posted(&self, expected: &str) -> Result<&[u8], Problem> {
        let given = self.must_be(Method::POST)?.head.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let media_type = given.and_then(|given| given.split(';').next());
        if media_type.map_or(self.body.is_empty(), |given| given.trim().eq_ignore_ascii_case(expected)) {
            return Ok(&self.body);
        }
        Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, format!("send the body as {expected}")))
    }
}

impl Fields {
    fn parse(encoded: &[u8]) -> Result<Fields, Problem> {
        // Decoded as a file is, since `curl --data-urlencode text@FILE` sends a file's bytes in any encoding.
        let text = |part: Option<&[u8]>| {
            let spaced: Vec<u8> = part.into_iter().flatten().map(|&b| if b == b'+' { b' ' } else { b }).collect();
            decode(&percent_decode(&spaced).collect::<Vec<u8>>()).to_string()
        };
        let mut pairs = encoded.split(|&byte| byte == b'&').map(|pair| pair.splitn(2, |&byte| byte == b'='));
        let fields = pairs.by_ref().take(MOST_FIELDS).map(|mut pair| (text(pair.next()), text(pair.next()))).collect();
        match pairs.next() {
            None => Ok(Fields(fields)),
            Some(_) => Err(Problem::bad(format!("there are over {MOST_FIELDS} fields; is the text URL-encoded?"))),
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn required(&self, name: &str) -> Result<&str, Problem> {
        self.get(name).ok_or_else(|| Problem::bad(format!("the field '{name}' is required")))
    }

    /// An empty field counts as absent, as a form sends it.
    pub fn number<T: FromStr>(&self, name: &str, expected: &str, fits: fn(&T) -> bool) -> Result<Option<T>, Problem> {
        let given = self.get(name).map(str::trim).filter(|value| !value.is_empty());
        let wrong = || Problem::bad(format!("'{name}' must be {expected}"));
        given.map(|value| value.parse().ok().filter(fits).ok_or_else(wrong)).transpose()
    }
}

impl Reply {
    pub fn new(content_type: &'static str, body: impl Into<Bytes>) -> Reply {
        Reply { status: StatusCode::OK, content_type, header: None, body: body.into() }
    }

    pub fn json(value: &impl Serialize) -> Handled {
        Ok(Reply::new(JSON, serde_json::to_vec(value).map_err(anyhow::Error::from)?))
    }
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Display) -> Problem {
        Problem { status, detail: format!("{detail:#}"), header: None }
    }

    pub fn bad(detail: impl Display) -> Problem {
        Problem::new(StatusCode::BAD_REQUEST, detail)
    }

    pub fn not_found(detail: impl Display) -> Problem {
        Problem::new(StatusCode::NOT_FOUND, detail)
    }

    pub fn no_route() -> Problem {
        Problem::not_found("there is no such route; /v1/openapi.json lists them")
    }

    pub fn unavailable(detail: impl Display) -> Problem {
        Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail).with("retry-after", 1)
    }

    pub fn with(self, header: &'static str, value: impl Display) -> Problem {
        Problem { header: Some((header, value.to_string())), ..self }
    }
}

impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Problem {
        Problem::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}

impl From<Problem> for Reply {
    fn from(Problem { status, detail, header }: Problem) -> Reply {
        let title = status.canonical_reason();
        let body = json!({"type": "about:blank", "title": title, "status": status.as_u16(), "detail": detail});
        Reply { status, header, ..Reply::new("application/problem+json", body.to_string()) }
    }
}
