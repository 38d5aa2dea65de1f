//! TLS to a collector, the same for both protocols.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tonic::transport::{ClientTlsConfig, Endpoint, Identity};

use super::collector::TlsFiles;
use super::export::Warning;

/// Several times the size of a system's whole bundle of authorities.
const MAX_FILE_MIB: u64 = 1;

pub(super) struct Tls {
    verifier: Arc<Verifier>,
    /// A certificate chain and its private key, in PEM.
    identity: Option<(Vec<u8>, Vec<u8>)>,
}

/// No error holds any of a file's text.
#[derive(Debug, thiserror::Error)]
pub(super) enum TlsError {
    #[error("cannot read {}: {cause}", path.display())]
    File { path: PathBuf, cause: troupe_textfile::Error },
    #[error("there is no certificate to trust; name a PEM file in OTEL_EXPORTER_OTLP_CERTIFICATE")]
    NothingTrusted,
    #[error(
        "OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE and OTEL_EXPORTER_OTLP_CLIENT_KEY must name a pair in PEM"
    )]
    Identity,
    #[error(transparent)]
    Rustls(#[from] rustls::Error),
}

impl Tls {
    pub fn load(files: &TlsFiles, warning: Arc<Warning>) -> Result<Self, TlsError> {
        let trusted: Vec<_> = match &files.trusted {
            Some(path) => CertificateDer::pem_slice_iter(&read(path)?).flatten().collect(),
            None => rustls_native_certs::load_native_certs().certs,
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().cloned());
        let chains = WebPkiServerVerifier::builder_with_provider(roots.into(), provider())
            .build()
            .map_err(|_| TlsError::NothingTrusted)?;
        let identity = match (&files.client_certificate, &files.client_key) {
            (Some(certificate), Some(key)) => Some((read(certificate)?, read(key)?)),
            (None, None) => None,
            _ => return Err(TlsError::Identity),
        };
        Ok(Self { verifier: Arc::new(Verifier { chains, trusted, warning }), identity })
    }

    pub fn for_grpc(self, endpoint: Endpoint) -> Result<Endpoint, TlsError> {
        let mut config = ClientTlsConfig::new();
        if let Some((certificate, key)) = self.identity {
            config = config.identity(Identity::from_pem(certificate, key));
        }
        endpoint.tls_config_with_verifier(config, self.verifier).map_err(|_| TlsError::Identity)
    }

    /// The HTTP client needs a configuration even for plain text. That one trusts nobody.
    pub fn for_http(tls: Option<Self>) -> Result<ClientConfig, TlsError> {
        let config = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
        let Some(Self { verifier, identity }) = tls else {
            return Ok(config.with_root_certificates(RootCertStore::empty()).with_no_client_auth());
        };
        let config = config.dangerous().with_custom_certificate_verifier(verifier);
        let Some((certificate, key)) = identity else { return Ok(config.with_no_client_auth()) };
        let chain = CertificateDer::pem_slice_iter(&certificate).flatten().collect();
        let key = PrivateKeyDer::from_pem_slice(&key).map_err(|_| TlsError::Identity)?;
        config.with_client_auth_cert(chain, key).map_err(|_| TlsError::Identity)
    }
}

#[allow(deprecated, reason = "it has no post-quantum key exchange, but needs only a C compiler")]
fn provider() -> Arc<CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}

fn read(path: &Path) -> Result<Vec<u8>, TlsError> {
    let text = troupe_textfile::read(path, MAX_FILE_MIB);
    text.map(String::into_bytes).map_err(|cause| TlsError::File { path: path.into(), cause })
}

/// Checks a collector's certificate, and says why it is refused, which the HTTP exporter would not.
#[derive(Debug)]
struct Verifier {
    chains: Arc<WebPkiServerVerifier>,
    trusted: Vec<CertificateDer<'static>>,
    warning: Arc<Warning>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let verdict = match self.chains.verify_server_cert(own, intermediates, name, ocsp, now) {
            // `openssl req -x509` marks a self-signed certificate as an authority. webpki refuses that of
            // a server, once it has checked the dates, even if this very certificate is trusted.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(_)))
                if self.trusted.contains(own) =>
            {
                own.try_into()
                    .and_then(|parsed| verify_server_name(&parsed, name))
                    .map(|()| ServerCertVerified::assertion())
            }
            verdict => verdict,
        };
        verdict.inspect_err(|why| {
            self.warning.raise(format_args!("{why}; OTEL_EXPORTER_OTLP_CERTIFICATE names whom to trust"));
        })
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.chains.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.chains.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}
