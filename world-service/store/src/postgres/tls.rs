//! Sets up TLS to a database from libpq's `ssl*` options and files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, SupportedProtocolVersion};
use tokio_postgres_rustls::MakeRustlsConnect;
use x509_cert::Certificate;
use x509_cert::der::{Decode, Encode};

use super::Environment;
use super::options::Options;
use super::verify::Verifier;

pub(super) struct Tls {
    /// With none, it is `prefer` on loopback and `require` elsewhere.
    pub mode: Option<Mode>,
    roots: File,
    uses_system_roots: bool,
    revocations: Option<PathBuf>,
    /// The client's certificate and key, unless `sslcertmode` forbids them.
    identity: Option<(File, File)>,
    versions: Vec<&'static SupportedProtocolVersion>,
    sends_name: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

/// A file that an option names must exist. Its default is used only if it does.
struct File {
    option: &'static str,
    named: Option<PathBuf>,
    default: Option<PathBuf>,
}

impl Tls {
    pub fn new(options: &Options, environment: &Environment) -> Result<Self, String> {
        let mut mode = options.choice(
            "sslmode",
            &[
                ("disable", Mode::Disable),
                ("allow", Mode::Allow),
                ("prefer", Mode::Prefer),
                ("require", Mode::Require),
                ("verify-ca", Mode::VerifyCa),
                ("verify-full", Mode::VerifyFull),
            ],
        )?;
        let uses_system_roots = options.text("sslrootcert") == Some("system");
        // Anybody can get a certificate from a public authority, so only the name proves anything.
        if uses_system_roots && *mode.get_or_insert(Mode::VerifyFull) != Mode::VerifyFull {
            return Err("sslrootcert=system needs sslmode=verify-full".into());
        }
        let file = |option, default| File {
            option,
            named: options.text(option).map(PathBuf::from),
            default: environment.in_home(default),
        };
        let identity =
            (file("sslcert", ".postgresql/postgresql.crt"), file("sslkey", ".postgresql/postgresql.key"));
        let may_identify = options.choice("sslcertmode", &[("disable", false), ("allow", true)])?;
        Ok(Self {
            mode,
            roots: file("sslrootcert", ".postgresql/root.crt"),
            uses_system_roots,
            revocations: environment.in_home(".postgresql/root.crl"),
            identity: may_identify.unwrap_or(true).then_some(identity),
            versions: versions(options)?,
            sends_name: options.choice("sslsni", &[("0", false), ("1", true)])?.unwrap_or(true),
        })
    }

    /// Made for each connection, so that renewed files need no restart.
    pub fn connector(&self) -> Result<MakeRustlsConnect, String> {
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but needs only a C compiler")]
        let provider = Arc::new(ring::default_provider());
        let verifier = Verifier {
            roots: self.roots()?,
            checks_name: self.mode == Some(Mode::VerifyFull),
            algorithms: provider.signature_verification_algorithms,
        };
        let builder = ClientConfig::builder_with_provider(provider.clone())
            .with_protocol_versions(&self.versions)
            .map_err(|error| error.to_string())?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match self.identity(&provider)? {
            Some(identity) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))),
            None => builder.with_no_client_auth(),
        };
        config.enable_sni = self.sends_name;
        Ok(MakeRustlsConnect::new(config))
    }

    /// As in libpq, the server is verified in every mode if there are roots.
    fn roots(&self) -> Result<Option<Vec<CertificateDer<'static>>>, String> {
        let roots = match self.uses_system_roots {
            true => Some(rustls_native_certs::load_native_certs().certs),
            false => self.roots.read(certificates)?,
        };
        match (&roots, self.revocations.as_ref().filter(|file| file.exists())) {
            (None, _) if matches!(self.mode, Some(Mode::VerifyCa | Mode::VerifyFull)) => {
                Err("to verify the server, set sslrootcert to a file or to system, or put its root \
                     certificate in ~/.postgresql/root.crt"
                    .into())
            }
            (Some(_), Some(file)) => Err(format!("{}: revocation lists are not supported", file.display())),
            _ => Ok(roots),
        }
    }

    fn identity(&self, provider: &CryptoProvider) -> Result<Option<CertifiedKey>, String> {
        let Some((certificate, key)) = &self.identity else { return Ok(None) };
        let Some(chain) = certificate.read(certificates)? else { return Ok(None) };
        let key =
            key.read(private_key)?.ok_or("there is a client certificate, so sslkey must name its key")?;
        let key = provider.key_provider.load_private_key(key).map_err(|error| format!("sslkey: {error}"))?;
        // rustls's own check of the pair cannot read an X.509 v1 certificate.
        let certified = Certificate::from_der(&chain[0])
            .and_then(|certificate| certificate.tbs_certificate.subject_public_key_info.to_der());
        if key.public_key().as_deref() != certified.as_deref().ok() {
            return Err("sslkey is not the key of sslcert".into());
        }
        Ok(Some(CertifiedKey::new(chain, key)))
    }
}

impl File {
    fn read<T>(&self, parse: fn(&Path) -> Result<T, String>) -> Result<Option<T>, String> {
        let path = self.named.as_ref().or(self.default.as_ref().filter(|path| path.exists()));
        path.map(|path| parse(path).map_err(|why| format!("{} {}: {why}", self.option, path.display())))
            .transpose()
    }
}

fn versions(options: &Options) -> Result<Vec<&'static SupportedProtocolVersion>, String> {
    let minors = [("TLSv1", 0), ("TLSv1.1", 1), ("TLSv1.2", 2), ("TLSv1.3", 3)];
    let allowed = options.choice("ssl_min_protocol_version", &minors)?.unwrap_or(2)
        ..=options.choice("ssl_max_protocol_version", &minors)?.unwrap_or(3);
    let versions = [(3, &TLS13), (2, &TLS12)].into_iter().filter(|(minor, _)| allowed.contains(minor));
    let versions: Vec<_> = versions.map(|(_, version)| version).collect();
    if versions.is_empty() {
        return Err(
            "ssl_min_protocol_version and ssl_max_protocol_version must allow TLSv1.2 or TLSv1.3".into()
        );
    }
    Ok(versions)
}

/// At least one, in PEM or DER.
fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
    let bytes = fs::read(file).map_err(|error| error.to_string())?;
    if Certificate::from_der(&bytes).is_ok() {
        return Ok(vec![bytes.into()]);
    }
    let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&bytes).collect();
    found.ok().filter(|found| !found.is_empty()).ok_or("it holds no certificate".into())
}

fn private_key(file: &Path) -> Result<PrivateKeyDer<'static>, String> {
    let bytes = fs::read(file).map_err(|error| error.to_string())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let metadata = file.metadata().map_err(|error| error.to_string())?;
        if metadata.mode() & if metadata.uid() == 0 { 0o037 } else { 0o077 } != 0 {
            return Err("others can read it; use chmod 600, or 640 if root owns it".into());
        }
    }
    if String::from_utf8_lossy(&bytes).contains("ENCRYPTED") {
        return Err("encrypted keys and sslpassword are not supported; decrypt it with `openssl pkey`".into());
    }
    PrivateKeyDer::from_pem_slice(&bytes).or(bytes.try_into()).map_err(|_| "it holds no private key".into())
}
