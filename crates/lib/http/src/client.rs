//! Builds the one kind of client that the tools use.

use std::io::{self, Read};
use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use reqwest::blocking::Client;
use reqwest::{Url, redirect};
use rustls::RootCertStore;
use rustls_native_certs::{load_certs_from_paths, load_native_certs};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_REDIRECTS: usize = 5;

/// Parses the value of the environment variable `name` as an http(s) address.
/// The error leaves the value out, since an address may hold a password.
pub fn endpoint(name: &str, value: &str) -> Result<Url> {
    match Url::parse(value.trim()) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => bail!("{name} is not an address that starts with http:// or https://"),
    }
}

/// A client for the server at `url`. Give each request a `timeout`, which covers its body too.
///
/// A redirect to another origin is not followed, so neither a key nor a body goes there: the
/// caller gets the 3xx response. The proxy variables apply to every host but this machine.
pub fn client(url: &Url) -> Result<Client> {
    let roots = if url.scheme() == "https" { trusted_roots()? } else { RootCertStore::empty() };
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let origin = url.origin();
    let same_origin = redirect::Policy::custom(move |attempt| {
        if attempt.url().origin() == origin && attempt.previous().len() <= MAX_REDIRECTS {
            attempt.follow()
        } else {
            attempt.stop()
        }
    });
    let builder = Client::builder()
        .tls_backend_preconfigured(tls)
        .user_agent(concat!("adl/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(same_origin);
    let builder = if is_loopback(url) { builder.no_proxy() } else { builder };
    builder.build().context("cannot set up the HTTP client")
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// Bundled, system and supplied roots together: a company's CA adds to the others.
fn trusted_roots() -> Result<RootCertStore> {
    let mut roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
    if let Some(file) = std::env::var_os("SSL_CERT_FILE").filter(|file| !file.is_empty()) {
        let file = Path::new(&file);
        ensure!(
            !load_certs_from_paths(Some(file), None).certs.is_empty(),
            "SSL_CERT_FILE: no PEM certificate can be read from {}",
            file.display()
        );
    }
    roots.add_parsable_certificates(load_native_certs().certs);
    // With either variable set, the call above reads nothing else.
    if ["SSL_CERT_FILE", "SSL_CERT_DIR"].iter().any(|name| std::env::var_os(name).is_some()) {
        for directory in openssl_probe::candidate_cert_dirs() {
            roots.add_parsable_certificates(load_certs_from_paths(None, Some(directory)).certs);
        }
    }
    Ok(roots)
}

/// Reads a whole body, or fails when it is longer than `limit` bytes.
pub fn read_body(body: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    body.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!("the response is longer than {limit} bytes")));
    }
    Ok(bytes)
}

/// A transport error with its causes, which is where "unknown issuer" or "refused" is said.
pub fn describe(error: reqwest::Error) -> String {
    format!("{:#}", anyhow::Error::new(error.without_url()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_http_addresses_are_endpoints() {
        assert!(endpoint("URL", " https://example.test/v1\n").is_ok());
        for value in ["localhost:11434", "", "file:///tmp/x"] {
            assert!(endpoint("URL", value).unwrap_err().to_string().starts_with("URL is not"));
        }
    }

    #[test]
    fn a_body_over_the_limit_is_an_error() {
        assert_eq!(read_body(&b"abc"[..], 3).unwrap(), b"abc");
        assert!(read_body(&b"abcd"[..], 3).is_err());
    }
}
