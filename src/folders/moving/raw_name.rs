//! Names and paths in JSON: a string, or a list of bytes where they are not UTF-8.

use crate::system;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::ffi::{OsStr, OsString};

pub fn serialize<S: Serializer>(name: &impl AsRef<OsStr>, out: S) -> Result<S::Ok, S::Error> {
    match name.as_ref().to_str() {
        Some(text) => text.serialize(out),
        None => name.as_ref().as_encoded_bytes().serialize(out),
    }
}

pub fn deserialize<'de, D: Deserializer<'de>, T: From<OsString>>(from: D) -> Result<T, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Spelling {
        Text(String),
        Bytes(Vec<u8>),
    }
    Ok(T::from(match Spelling::deserialize(from)? {
        Spelling::Text(text) => text.into(),
        Spelling::Bytes(bytes) => system::name_from_bytes(bytes),
    }))
}
