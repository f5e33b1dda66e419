//! Answers requests, and keeps what it was sent.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::fake_provider::{Request, Response};
use crate::listener::Listener;

type Handler = dyn Fn(&Request) -> Response + Send + Sync;

/// A running server. It stops listening when dropped.
pub struct FakeProvider {
    listener: Listener,
    shared: Arc<Shared>,
}

struct Shared {
    handler: Box<Handler>,
    tls: Option<Arc<ServerConfig>>,
    exchanges: Mutex<Vec<(Request, u16)>>,
}

impl FakeProvider {
    /// Answers each request, on a thread of its own, with what `handler` returns.
    pub fn start(handler: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        Self::listen(Box::new(handler), None)
    }

    /// Sends these responses in order, and the last one from then on.
    pub fn scripted(responses: impl Into<Vec<Response>>) -> Self {
        let (responses, sent) = (responses.into(), AtomicUsize::new(0));
        Self::start(move |_| {
            responses[sent.fetch_add(1, Ordering::SeqCst).min(responses.len() - 1)].clone()
        })
    }

    /// Serves `response` over TLS. Also returns, as PEM, the new CA that signed the certificate.
    pub fn over_tls(response: Response) -> (Self, String) {
        let (config, authority) = tls_config().expect("a certificate can be made");
        (Self::listen(Box::new(move |_| response.clone()), Some(Arc::new(config))), authority)
    }

    fn listen(handler: Box<Handler>, tls: Option<Arc<ServerConfig>>) -> Self {
        let shared = Arc::new(Shared { handler, tls, exchanges: Mutex::default() });
        let served = Arc::clone(&shared);
        let listener = Listener::start(move |stream| {
            let served = Arc::clone(&served);
            // An error here is a client that hung up, which is the client's business.
            thread::spawn(move || served.accept(stream));
        });
        Self { listener, shared }
    }

    pub fn url(&self) -> String {
        let scheme = if self.shared.tls.is_some() { "https" } else { "http" };
        format!("{scheme}://{}", self.listener.address)
    }

    /// The variables that make this server `groq`, `anthropic` or `openai`, and choose it.
    pub fn env(&self, provider: &str) -> Vec<(String, String)> {
        let (url_variable, path) = match provider {
            "groq" => ("GROQ_API_URL", "/openai/v1/chat/completions"),
            "anthropic" => ("ANTHROPIC_API_URL", "/v1/messages"),
            _ => ("OPENAI_BASE_URL", "/v1"),
        };
        let mut variables = vec![
            ("AI_PROVIDER".into(), provider.into()),
            (url_variable.into(), self.url() + path),
            (format!("{}_API_KEY", provider.to_uppercase()), format!("fake-{provider}-credential")),
        ];
        if provider == "openai" {
            variables.push(("OPENAI_MODEL".into(), "fake-model".into()));
        }
        variables
    }

    /// Every request so far, refused ones included.
    pub fn requests(&self) -> Vec<Request> {
        self.exchanges().into_iter().map(|(request, _)| request).collect()
    }

    /// The status that each request got.
    pub fn statuses(&self) -> Vec<u16> {
        self.exchanges().into_iter().map(|(_, status)| status).collect()
    }

    fn exchanges(&self) -> Vec<(Request, u16)> {
        self.shared.exchanges.lock().expect("no handler panicked").clone()
    }
}

impl Shared {
    fn accept(&self, stream: TcpStream) -> io::Result<()> {
        let Some(tls) = &self.tls else { return self.serve(stream) };
        let connection = ServerConnection::new(Arc::clone(tls)).map_err(io::Error::other)?;
        self.serve(StreamOwned::new(connection, stream))
    }

    fn serve(&self, mut stream: impl Read + Write) -> io::Result<()> {
        let request = Request::read(&mut stream)?;
        let response = (self.handler)(&request);
        let exchange = (request.clone(), response.status);
        self.exchanges.lock().expect("no handler panicked").push(exchange);
        response.write(&request, stream)
    }
}

fn tls_config() -> Result<(ServerConfig, String), Box<dyn std::error::Error>> {
    let mut authority = rcgen::CertificateParams::default();
    authority.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let authority = rcgen::CertifiedIssuer::self_signed(authority, rcgen::KeyPair::generate()?)?;
    let key = rcgen::KeyPair::generate()?;
    let leaf =
        rcgen::CertificateParams::new(["127.0.0.1".to_owned()])?.signed_by(&key, &authority)?;
    let key = PrivateKeyDer::try_from(key.serialize_der())?;
    #[allow(deprecated, reason = "the client uses ring too")]
    let config = ServerConfig::builder().with_no_client_auth();
    Ok((config.with_single_cert(vec![leaf.der().clone()], key)?, authority.pem()))
}
