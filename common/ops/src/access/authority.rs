//! Makes a lab's certificates and tokens, as one folder for each role.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose,
};
use ring::rand::{SystemRandom, generate};
use ring::signature::{Ed25519KeyPair, KeyPair as _};
use rustls::pki_types::ServerName;

use super::keys::{
    AUTHORITY_CERTIFICATE, CERTIFICATE, PRIVATE_KEY, PUBLIC_KEY, TOKEN, read, read_token, unusable,
};
use super::{Claims, KeysError, Scope, token, unix_time};

/// Apple's systems refuse a certificate that lasts more than 825 days.
pub const CERTIFICATE_DAYS: u32 = 800;
const AUTHORITY_DAYS: u32 = 20 * 365;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// What every service's certificate is good for, so that one scrape setting suits them all.
const MONITOR_NAME: &str = "troupe-monitor";

const FOLDER: &str = "authority";
const WORLD: &str = "world";
const AUTHORITY_KEY: &str = "ca.key";
const SIGNING_KEY: &str = "tokens.key";
const HOSTS: &str = "hosts";

/// The two keys that nobody but the operator has.
pub struct Authority {
    folder: PathBuf,
    certificate: String,
    issuer: Issuer<'static, KeyPair>,
    signer: Ed25519KeyPair,
}

impl Authority {
    pub fn open(folder: &Path) -> Result<Self, KeysError> {
        let own = folder.join(FOLDER);
        if !own.is_dir() {
            return Err(unusable(folder, "there is no authority here; make one with `troupe keys HOST`"));
        }
        let (key, signing) = (own.join(AUTHORITY_KEY), own.join(SIGNING_KEY));
        let key = KeyPair::from_pem(&read(&key)?)
            .map_err(|_| unusable(&key, "this is not a private key in PEM"))?;
        let seed = BASE64_STANDARD.decode(read(&signing)?.trim()).unwrap_or_default();
        let signer = Ed25519KeyPair::from_seed_unchecked(&seed)
            .map_err(|_| unusable(&signing, "this is not a key that `troupe keys` made"))?;
        let certificate = read(&own.join(AUTHORITY_CERTIFICATE))?;
        Ok(Self { folder: folder.into(), certificate, issuer: Issuer::new(authority_params(), key), signer })
    }

    /// Makes whatever is missing, and new certificates for these hosts and any earlier ones, which
    /// it returns. The authority and the tokens are kept, so what has been handed out stays good.
    pub fn equip(folder: &Path, hosts: &[String]) -> Result<Vec<String>, KeysError> {
        if let Some(bad) = hosts.iter().find(|host| ServerName::try_from(host.as_str()).is_err()) {
            return Err(KeysError::BadRequest(format!(
                "{bad:?} is not a host's name or an IP address; leave out any port"
            )));
        }
        let own = folder.join(FOLDER);
        if !own.exists() {
            found(folder)?;
        }
        let authority = Self::open(folder)?;
        let mut names = authority.hosts()?;
        for host in hosts.iter().map(|host| host.to_lowercase()) {
            names.extend((!names.contains(&host)).then_some(host));
        }
        write(&own.join(HOSTS), &(names.join("\n") + "\n"))?;
        authority.certify(WORLD, &names)?;
        for scope in Scope::ALL.into_iter().filter(|scope| !folder.join(scope.name()).join(TOKEN).exists()) {
            authority.write_token(scope.name(), scope, Vec::new(), None)?;
        }
        let roles = fs::read_dir(folder).map_err(|cause| KeysError::File { path: folder.into(), cause })?;
        for role in roles.flatten().filter(|role| role.path().join(TOKEN).is_file()) {
            let (_, claims) = read_token(&role.path().join(TOKEN))?;
            authority.certify_service(&role.file_name().to_string_lossy(), claims.scope)?;
        }
        Ok(names)
    }

    /// Makes a folder of this name with a new token in it. An agent's or a bridge's has a certificate too.
    pub fn issue(
        &self,
        name: &str,
        scope: Scope,
        only: &[String],
        days: Option<u32>,
    ) -> Result<Claims, KeysError> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        if !(1..=64).contains(&name.len()) || !name.chars().all(is_plain) {
            return Err(KeysError::BadRequest("a token's name is 1 to 64 letters, digits, - and _".into()));
        } else if !(only.is_empty() || scope.can_be_limited()) {
            return Err(KeysError::BadRequest(format!(
                "the scope {scope} cannot be limited to some characters"
            )));
        } else if only.iter().any(|name| name.trim().is_empty()) {
            return Err(KeysError::BadRequest("--only needs a name".into()));
        } else if self.folder.join(name).exists() {
            return Err(unusable(&self.folder.join(name), "this is there already; choose another --name"));
        }
        let only = only.iter().map(|name| name.trim().to_lowercase()).collect();
        let claims =
            self.write_token(name, scope, only, days.map(|days| (unix_time() + DAY * days).as_secs()))?;
        self.certify_service(name, scope).map(|()| claims)
    }

    fn certify_service(&self, name: &str, scope: Scope) -> Result<(), KeysError> {
        match scope {
            // An agent is dialled by nobody, and must not be able to pass for the world.
            Scope::Agent => self.certify(name, &[]),
            Scope::Bridge => self.certify(name, &self.hosts()?),
            _ => Ok(()),
        }
    }

    fn hosts(&self) -> Result<Vec<String>, KeysError> {
        Ok(read(&self.folder.join(FOLDER).join(HOSTS))?.split_whitespace().map(String::from).collect())
    }

    fn write_token(
        &self,
        name: &str,
        scope: Scope,
        only: Vec<String>,
        until: Option<u64>,
    ) -> Result<Claims, KeysError> {
        let id = token::new_id(name, random()?);
        let claims = Claims { id, scope, only, until };
        let token = claims.sign(&self.signer);
        if token.len() > token::MAX_BYTES {
            return Err(KeysError::BadRequest(format!(
                "those names would make a token of over {} bytes",
                token::MAX_BYTES
            )));
        }
        write(&self.folder.join(name).join(AUTHORITY_CERTIFICATE), &self.certificate)?;
        write(&self.folder.join(name).join(TOKEN), &(token + "\n"))?;
        Ok(claims)
    }

    fn certify(&self, role: &str, hosts: &[String]) -> Result<(), KeysError> {
        let names: Vec<String> = hosts.iter().cloned().chain([MONITOR_NAME.into()]).collect();
        let mut params = lasting(CertificateParams::new(names).map_err(failed)?, CERTIFICATE_DAYS);
        params.distinguished_name.push(DnType::CommonName, format!("Troupe {role}"));
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate().map_err(failed)?;
        let files = [
            (CERTIFICATE, params.signed_by(&key, &self.issuer).map_err(failed)?.pem()),
            (PRIVATE_KEY, key.serialize_pem()),
            (AUTHORITY_CERTIFICATE, self.certificate.clone()),
            (PUBLIC_KEY, BASE64_STANDARD.encode(self.signer.public_key()) + "\n"),
        ];
        files.iter().try_for_each(|(name, text)| write(&self.folder.join(role).join(name), text))
    }
}

/// Makes a new authority, whose folder appears whole or not at all.
fn found(folder: &Path) -> Result<(), KeysError> {
    // Roles that another authority made would stop working with those made now.
    let roles = Scope::ALL.into_iter().map(Scope::name).chain([WORLD]);
    if roles.map(|role| folder.join(role)).any(|role| role.exists()) {
        return Err(unusable(
            folder,
            "there are keys here without their authority; put that back, or choose another --dir",
        ));
    }
    let (key, draft) = (KeyPair::generate().map_err(failed)?, folder.join(FOLDER).with_extension("new"));
    let files = [
        (AUTHORITY_CERTIFICATE, authority_params().self_signed(&key).map_err(failed)?.pem()),
        (AUTHORITY_KEY, key.serialize_pem()),
        (SIGNING_KEY, BASE64_STANDARD.encode(random::<32>()?) + "\n"),
        (HOSTS, "localhost\n127.0.0.1\n::1\n".into()),
    ];
    files.iter().try_for_each(|(name, text)| write(&draft.join(name), text))?;
    fs::rename(&draft, folder.join(FOLDER)).map_err(|cause| KeysError::File { path: draft, cause })
}

fn authority_params() -> CertificateParams {
    let mut params = lasting(CertificateParams::default(), AUTHORITY_DAYS);
    params.distinguished_name.push(DnType::CommonName, "Troupe authority");
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
    params
}

fn lasting(mut params: CertificateParams, days: u32) -> CertificateParams {
    let now = rcgen::date_time_ymd(1970, 1, 1) + unix_time();
    // Another host's clock may be behind.
    (params.not_before, params.not_after) = (now - DAY, now + DAY * days);
    params
}

fn random<const N: usize>() -> Result<[u8; N], KeysError>
where
    [u8; N]: ring::rand::RandomlyConstructable,
{
    generate(&SystemRandom::new())
        .map(|random| random.expose())
        .map_err(|_| failed("there are no random numbers"))
}

fn failed(error: impl std::fmt::Display) -> KeysError {
    KeysError::BadRequest(format!("cannot make keys: {error}"))
}

/// Replaces the file whole. On Unix, only its owner can read it.
fn write(path: &Path, text: &str) -> Result<(), KeysError> {
    let attempt = || -> io::Result<()> {
        let (mut folders, mut options) = (DirBuilder::new(), OpenOptions::new());
        #[cfg(unix)]
        {
            use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
            folders.mode(0o700);
            options.mode(0o600);
        }
        folders.recursive(true).create(path.with_file_name(""))?;
        let draft = path.with_added_extension("new");
        let mut file = options.write(true).create(true).truncate(true).open(&draft)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        drop(file);
        fs::rename(draft, path)
    };
    attempt().map_err(|cause| KeysError::File { path: path.into(), cause })
}
