//! Decides whether to trust a database's certificate, as libpq does.
//!
//! rustls checks the chain of an ordinary certificate. The recipes in PostgreSQL's manual make three kinds that
//! it refuses: X.509 v1, an authority that acts as the server, and one that has its name only in the Common
//! Name. Those are checked here, and any extension that this check could not enforce is a refusal.

use std::net::IpAddr;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::WebPkiSupportedAlgorithms;
use rustls::pki_types::{CertificateDer, ServerName, SignatureVerificationAlgorithm, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, OtherError, RootCertStore, SignatureScheme};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::oid::db::rfc5280::ID_KP_SERVER_AUTH;
use x509_cert::der::{Any, Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage, NameConstraints, SubjectAltName};
use x509_cert::spki::{AlgorithmIdentifierOwned, SubjectPublicKeyInfoOwned};
use x509_cert::{Certificate, TbsCertificate, Version};

/// Authorities above a server's certificate, and those that the server may send.
const MAX_CHAIN: usize = 8;

#[derive(Debug)]
pub(super) struct Verifier {
    /// With none, the connection is private from eavesdroppers but the server could be anyone.
    pub roots: Option<Vec<CertificateDer<'static>>>,
    pub checks_name: bool,
    pub algorithms: WebPkiSupportedAlgorithms,
}

#[derive(Debug, thiserror::Error)]
enum Distrust {
    #[error("it cannot be read: {0}")]
    Unreadable(#[from] x509_cert::der::Error),
    #[error("no authority in sslrootcert has signed it")]
    UnknownIssuer,
    #[error("{0} has expired, or is not valid yet")]
    OutOfDate(String),
    #[error("{0} is not meant for this use")]
    Misused(String),
    #[error("{0} has constraints; give the server an X.509 v3 certificate with a subjectAltName")]
    Constrained(String),
    #[error("it is not valid for name {wanted:?}, but only for {names:?}")]
    Misnamed { wanted: String, names: Vec<String> },
}

impl From<Distrust> for Error {
    fn from(why: Distrust) -> Self {
        CertificateError::Other(OtherError(Arc::new(why))).into()
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        der: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(roots) = &self.roots else { return Ok(ServerCertVerified::assertion()) };
        let certificate = Certificate::from_der(der).map_err(Distrust::from)?;
        let own = &certificate.tbs_certificate;
        let uses_common_name = self.checks_name && check_name(own, &name.to_str())? == Named::InCommonName;
        let is_authority = extension::<BasicConstraints>(own)?.is_some_and(|constraints| constraints.ca);
        if own.version != Version::V3 || is_authority || uses_common_name || own.issuer == own.subject {
            self.check_chain(&certificate, chain, roots, now)?;
            return Ok(ServerCertVerified::assertion());
        }
        // rustls does not look at a root's dates.
        let is_current = |root: &&CertificateDer| {
            Certificate::from_der(root).is_ok_and(|root| check_dates(&root.tbs_certificate, now).is_ok())
        };
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(roots.iter().filter(is_current).cloned());
        let parsed = ParsedCertificate::try_from(der)?;
        match verify_server_cert_signed_by_trust_anchor(&parsed, &store, chain, now, self.algorithms.all) {
            Err(Error::InvalidCertificate(CertificateError::UnknownIssuer)) => {
                Err(Distrust::UnknownIssuer.into())
            }
            verdict => verdict.map(|()| ServerCertVerified::assertion()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = public_key(certificate)?;
        let schemes = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signature.scheme);
        let mut algorithms = schemes.flat_map(|(_, algorithms)| *algorithms);
        match algorithms.any(|algorithm| is_signed(*algorithm, &key, message, signature.signature())) {
            true => Ok(HandshakeSignatureValid::assertion()),
            false => Err(CertificateError::BadSignature.into()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = public_key(certificate)?.to_der().map_err(Distrust::from)?;
        rustls::crypto::verify_tls13_signature_with_raw_key(message, &key.into(), signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

impl Verifier {
    /// Follows signatures from the server's certificate up to one of the roots.
    fn check_chain(
        &self,
        server: &Certificate,
        sent: &[CertificateDer<'_>],
        roots: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> Result<(), Distrust> {
        let parse = |ders: &[CertificateDer<'_>]| -> Vec<Certificate> {
            ders.iter().filter_map(|der| Certificate::from_der(der).ok()).collect()
        };
        let (sent, roots) = (parse(&sent[..sent.len().min(MAX_CHAIN)]), parse(roots));
        let mut current = server;
        for depth in 0..=MAX_CHAIN {
            let (own, is_root) = (&current.tbs_certificate, roots.contains(current));
            check_dates(own, now)?;
            check_extensions(own)?;
            if depth > 0 && !may_sign(own, depth - 1, is_root)? {
                return Err(Distrust::Misused(own.subject.to_string()));
            }
            if is_root && (depth > 0 || own.issuer == own.subject) {
                return Ok(());
            }
            // A renewed authority may be listed beside its expired self.
            let issuers = roots.iter().chain(&sent).filter(|issuer| self.has_signed(issuer, current));
            current = issuers
                .min_by_key(|issuer| check_dates(&issuer.tbs_certificate, now).is_err())
                .ok_or(Distrust::UnknownIssuer)?;
        }
        Err(Distrust::UnknownIssuer)
    }

    fn has_signed(&self, issuer: &Certificate, certificate: &Certificate) -> bool {
        let (issuer, own) = (&issuer.tbs_certificate, &certificate.tbs_certificate);
        let is_used = |algorithm: &dyn SignatureVerificationAlgorithm| {
            is_same(&own.signature, &algorithm.signature_alg_id())
        };
        let (key, signature) = (&issuer.subject_public_key_info, certificate.signature.raw_bytes());
        issuer.subject == own.issuer
            && own.to_der().is_ok_and(|signed| {
                let mut algorithms = self.algorithms.all.iter();
                algorithms
                    .any(|&algorithm| is_used(algorithm) && is_signed(algorithm, key, &signed, signature))
            })
    }
}

fn public_key(certificate: &[u8]) -> Result<SubjectPublicKeyInfoOwned, Distrust> {
    Ok(Certificate::from_der(certificate)?.tbs_certificate.subject_public_key_info)
}

fn is_signed(
    algorithm: &dyn SignatureVerificationAlgorithm,
    key: &SubjectPublicKeyInfoOwned,
    message: &[u8],
    signature: &[u8],
) -> bool {
    is_same(&key.algorithm, &algorithm.public_key_alg_id())
        && algorithm.verify_signature(key.subject_public_key.raw_bytes(), message, signature).is_ok()
}

/// rustls names an algorithm by its identifier's contents, without the enclosing sequence.
fn is_same(identifier: &AlgorithmIdentifierOwned, contents: &[u8]) -> bool {
    Any::encode_from(identifier).is_ok_and(|encoded| encoded.value() == contents)
}

fn extension<T: for<'a> Decode<'a> + AssociatedOid>(own: &TbsCertificate) -> Result<Option<T>, Distrust> {
    Ok(own.get::<T>()?.map(|(_, extension)| extension))
}

fn check_dates(own: &TbsCertificate, now: UnixTime) -> Result<(), Distrust> {
    let [from, until] =
        [own.validity.not_before, own.validity.not_after].map(|at| at.to_unix_duration().as_secs());
    match (from..=until).contains(&now.as_secs()) {
        true => Ok(()),
        false => Err(Distrust::OutOfDate(own.subject.to_string())),
    }
}

fn check_extensions(own: &TbsCertificate) -> Result<(), Distrust> {
    let understood = [BasicConstraints::OID, ExtendedKeyUsage::OID, KeyUsage::OID, SubjectAltName::OID];
    if own.extensions.iter().flatten().any(|extension| {
        extension.extn_id == NameConstraints::OID
            || (extension.critical && !understood.contains(&extension.extn_id))
    }) {
        return Err(Distrust::Constrained(own.subject.to_string()));
    }
    match extension::<ExtendedKeyUsage>(own)? {
        Some(uses) if !uses.0.contains(&ID_KP_SERVER_AUTH) => Err(Distrust::Misused(own.subject.to_string())),
        _ => Ok(()),
    }
}

/// Whether it is an authority, which may have this many others below it.
fn may_sign(own: &TbsCertificate, below: usize, is_root: bool) -> Result<bool, Distrust> {
    let is_authority = match extension::<BasicConstraints>(own)? {
        Some(limits) => limits.ca && limits.path_len_constraint.is_none_or(|most| below <= most.into()),
        // X.509 v1 has no way to say so.
        None => is_root && own.version == Version::V1 && own.issuer == own.subject,
    };
    Ok(is_authority && extension::<KeyUsage>(own)?.is_none_or(|uses| uses.key_cert_sign()))
}

#[derive(PartialEq)]
enum Named {
    InAlternativeName,
    InCommonName,
}

/// The rules of "Client Verification of Server Certificates" in libpq's manual.
fn check_name(own: &TbsCertificate, host: &str) -> Result<Named, Distrust> {
    let (mut names, mut addresses) = (Vec::new(), Vec::new());
    for name in extension::<SubjectAltName>(own)?.map(|names| names.0).unwrap_or_default() {
        match name {
            GeneralName::DnsName(name) => names.push(name.to_string()),
            GeneralName::IpAddress(octets) => {
                let octets = octets.as_bytes();
                addresses.extend(<[u8; 4]>::try_from(octets).map(IpAddr::from));
                addresses.extend(<[u8; 16]>::try_from(octets).map(IpAddr::from));
            }
            _ => {}
        }
    }
    let ip = host.parse::<IpAddr>().ok();
    if names.iter().any(|name| is_match(name, host)) || ip.is_some_and(|ip| addresses.contains(&ip)) {
        return Ok(Named::InAlternativeName);
    }
    let has_own_kind = if ip.is_some() { !addresses.is_empty() } else { !names.is_empty() };
    let common = own.subject.0.iter().flat_map(|part| part.0.iter()).find(|part| part.oid == COMMON_NAME);
    if let (Some(common), false) = (common, has_own_kind) {
        let common = String::from_utf8_lossy(common.value.value());
        if is_match(&common, host) {
            return Ok(Named::InCommonName);
        }
        names.push(common.into());
    }
    names.extend(addresses.iter().map(IpAddr::to_string));
    Err(Distrust::Misnamed { wanted: host.into(), names })
}

/// A leading `*` stands for one label.
fn is_match(name: &str, host: &str) -> bool {
    match (name.strip_prefix("*."), host.split_once('.')) {
        (Some(domain), Some((label, rest))) => !label.is_empty() && domain.eq_ignore_ascii_case(rest),
        _ => name.eq_ignore_ascii_case(host),
    }
}
