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
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use x509_cert::der::Decode;
use x509_cert::ext::pkix::NameConstraints;

use super::constraints::{Range, names_only, permitting};
use super::expiry::DAY;
use super::keys::{
    AUTHORITY_CERTIFICATE, CERTIFICATE, PRIVATE_KEY, PUBLIC_KEY, TOKEN, read, read_token, unusable,
};
use super::{Claims, KeysError, Scope, token, unix_time};

/// Apple's systems refuse a certificate that lasts more than 825 days.
pub const CERTIFICATE_DAYS: u32 = 800;
const AUTHORITY_DAYS: u32 = 5 * 365;
const TOKEN_DAYS: u32 = 365;

/// What every service's certificate is good for, so that one scrape setting suits them all.
const MONITOR_NAME: &str = "troupe-monitor";

const FOLDER: &str = "authority";
const WORLD: &str = "world";
const AUTHORITY_KEY: &str = "ca.key";
const SIGNING_KEY: &str = "tokens.key";
/// The root again, with its addresses constrained as well as its names. `ca.crt` cannot be: under such a root,
/// the TLS library of gRPC for Python and C++ refuses every certificate that has an address in it.
const BROWSER_CERTIFICATE: &str = "browser.crt";
const HOSTS: &str = "hosts";
const RESERVED: &str = "reserved";
const DAYS: &str = "days";
const GITIGNORE: &str = ".gitignore";
const PEM_END: &str = "-----END CERTIFICATE-----";

/// The two keys that nobody but the operator has.
pub struct Authority {
    folder: PathBuf,
    issuer: Issuer<'static, KeyPair>,
    signer: Ed25519KeyPair,
}

/// What `troupe keys` is asked for. The authority remembers each part for later runs.
#[derive(Default)]
pub struct Order {
    pub hosts: Vec<String>,
    /// Domains and networks in which hosts can be added with no new root certificate.
    pub reserved: Vec<String>,
    /// How long tokens last.
    pub days: Option<u32>,
}

pub struct Equipped {
    /// All that the services' certificates name.
    pub hosts: Vec<String>,
    /// `ca.crt`, and `browser.crt`.
    pub root: Root,
    pub browser_root: Root,
    /// The folders whose tokens were made or renewed.
    pub fresh: Vec<String>,
    pub token_days: u32,
    /// The token of each folder.
    pub tokens: Vec<Claims>,
}

/// What became of a root certificate. Its key never changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Root {
    Made,
    Kept,
    /// It had no name constraints. Old copies go on working, and can vouch for any name.
    Constrained,
    /// It permits other names, or lasts longer. Old copies may refuse the services' new certificates.
    Replaced,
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
        read(&own.join(AUTHORITY_CERTIFICATE))?;
        Ok(Self { folder: folder.into(), issuer: Issuer::new(authority_params(), key), signer })
    }

    /// Makes whatever is missing, and new certificates for these hosts and any earlier ones. It renews
    /// each role's token that is past half of its life. Tokens that have been handed out stay good.
    pub fn equip(folder: &Path, order: &Order) -> Result<Equipped, KeysError> {
        if let Some(bad) = order.hosts.iter().find(|host| ServerName::try_from(host.as_str()).is_err()) {
            return Err(KeysError::BadRequest(format!(
                "{bad:?} is not a host's name or an IP address; leave out any port"
            )));
        }
        ranges(&order.reserved)?;
        let is_new = !folder.join(FOLDER).exists();
        if is_new {
            found(folder)?;
        }
        let authority = Self::open(folder)?;
        let hosts = authority.remember(HOSTS, &order.hosts)?;
        let reserved = ranges(&authority.remember(RESERVED, &order.reserved)?)?;
        let root =
            authority.update_root(AUTHORITY_CERTIFICATE, names_only(constraints(&hosts, &reserved)))?;
        let browser_root = authority.update_root(BROWSER_CERTIFICATE, constraints(&hosts, &reserved))?;
        if let Some(days) = order.days {
            write(&folder.join(FOLDER).join(DAYS), &format!("{days}\n"))?;
        }
        authority.certify(WORLD, &hosts)?;
        let (token_days, mut fresh) = (authority.token_days()?, Vec::new());
        let is_due = |until| Duration::from_secs(until) < unix_time() + DAY * token_days / 2;
        for scope in Scope::ALL {
            let (name, file) = (scope.name(), folder.join(scope.name()).join(TOKEN));
            if !file.exists() {
                authority.write_token(name, authority.claims(name, scope, Vec::new(), None)?)?;
            } else if order.days.is_some() || read_token(&file)?.1.until.is_some_and(is_due) {
                authority.renew(name, None)?;
            } else {
                continue;
            }
            fresh.push(name.into());
        }
        let mut tokens = Vec::new();
        for role in entries(folder)?.iter().filter(|role| role.join(TOKEN).is_file()) {
            let (_, claims) = read_token(&role.join(TOKEN))?;
            authority.furnish(&role.file_name().unwrap_or_default().to_string_lossy(), claims.scope)?;
            tokens.push(claims);
        }
        keep_out_of_git(&folder.join(FOLDER))?;
        // With `--dir .` the folder holds the user's own files too, and those must not be hidden.
        if entries(folder)?.iter().all(|entry| entry.join(AUTHORITY_CERTIFICATE).is_file()) {
            keep_out_of_git(folder)?;
        }
        Ok(Equipped {
            hosts,
            root: if is_new { Root::Made } else { root },
            browser_root,
            fresh,
            token_days,
            tokens,
        })
    }

    /// Makes a folder of this name with a new token in it. An agent's or a bridge's has a certificate too.
    pub fn issue(
        &self,
        name: &str,
        scope: Scope,
        only: &[String],
        days: Option<u32>,
    ) -> Result<Claims, KeysError> {
        check_name(name)?;
        if !(only.is_empty() || scope.can_be_limited()) {
            return Err(KeysError::BadRequest(format!(
                "the scope {scope} cannot be limited to some characters"
            )));
        } else if only.iter().any(|name| name.trim().is_empty()) {
            return Err(KeysError::BadRequest("--only needs a name".into()));
        } else if self.folder.join(name).exists() {
            return Err(unusable(
                &self.folder.join(name),
                "this is there already; choose another --name, or pass --renew",
            ));
        }
        let only = only.iter().map(|name| name.trim().to_lowercase()).collect();
        let claims = self.write_token(name, self.claims(name, scope, only, days)?)?;
        self.furnish(name, scope).map(|()| claims)
    }

    /// Gives the token in this folder a new expiry. It keeps its id, so one that was revoked stays revoked.
    pub fn renew(&self, name: &str, days: Option<u32>) -> Result<Claims, KeysError> {
        check_name(name)?;
        let file = self.folder.join(name).join(TOKEN);
        let claims = Claims::verify(&read_token(&file)?.0, self.signer.public_key().as_ref())
            .ok_or_else(|| unusable(&file, "this token was made with other keys"))?;
        self.write_token(name, Claims { until: Some(self.until(days)?), ..claims })
    }

    /// Adds to one of the authority's lists, and returns all of it.
    fn remember(&self, list: &str, more: &[String]) -> Result<Vec<String>, KeysError> {
        let mut items = self.list(list)?;
        for item in more.iter().map(|item| item.trim_end_matches('.').to_lowercase()) {
            items.extend((!items.contains(&item)).then_some(item));
        }
        write(&self.folder.join(FOLDER).join(list), &(items.join("\n") + "\n")).map(|()| items)
    }

    fn list(&self, list: &str) -> Result<Vec<String>, KeysError> {
        let file = self.folder.join(FOLDER).join(list);
        let text = if file.exists() || list == HOSTS { read(&file)? } else { String::new() };
        Ok(text.split_whitespace().map(String::from).collect())
    }

    fn token_days(&self) -> Result<u32, KeysError> {
        let days = self.list(DAYS)?.first().map_or(Ok(TOKEN_DAYS), |days| days.parse());
        days.map_err(|_| unusable(&self.folder.join(FOLDER).join(DAYS), "this is not a number of days"))
    }

    fn until(&self, days: Option<u32>) -> Result<u64, KeysError> {
        Ok((unix_time() + DAY * days.map_or_else(|| self.token_days(), Ok)?).as_secs())
    }

    /// Makes a new root certificate for the same key, unless the present one permits just these names and
    /// will outlast the services' certificates.
    fn update_root(&self, name: &str, constraints: rcgen::NameConstraints) -> Result<Root, KeysError> {
        let (file, wanted) =
            (self.folder.join(FOLDER).join(name), root_certificate(self.issuer.key(), constraints)?);
        if !file.exists() {
            return write(&file, &wanted).map(|()| Root::Made);
        }
        let present = read(&file)?;
        let terms = |pem: &str| terms(pem).ok_or_else(|| unusable(&file, "this is not a certificate in PEM"));
        let root = match terms(&present)? {
            (None, _) => Root::Constrained,
            (_, expiry) if expiry < unix_time() + DAY * CERTIFICATE_DAYS => Root::Replaced,
            (constraints, _) if constraints != terms(&wanted)?.0 => Root::Replaced,
            _ => return Ok(Root::Kept),
        };
        // The operator may have added other authorities after ours.
        let others = present.split_once(PEM_END).map_or("", |(_, others)| others.trim_start());
        write(&file, &(wanted + others)).map(|()| root)
    }

    /// Writes all that a folder holds besides its token.
    fn furnish(&self, name: &str, scope: Scope) -> Result<(), KeysError> {
        match scope {
            // An agent is dialled by nobody, and must not be able to pass for the world.
            Scope::Agent => self.certify(name, &[]),
            Scope::Bridge => self.certify(name, &self.list(HOSTS)?),
            _ => self.write_root(name),
        }
    }

    fn write_root(&self, role: &str) -> Result<(), KeysError> {
        keep_out_of_git(&self.folder.join(role))?;
        let own = self.folder.join(FOLDER);
        let mut roots =
            [AUTHORITY_CERTIFICATE, BROWSER_CERTIFICATE].into_iter().filter(|name| own.join(name).exists());
        roots.try_for_each(|name| write(&self.folder.join(role).join(name), &read(&own.join(name))?))
    }

    fn claims(
        &self,
        name: &str,
        scope: Scope,
        only: Vec<String>,
        days: Option<u32>,
    ) -> Result<Claims, KeysError> {
        Ok(Claims { id: token::new_id(name, random()?), scope, only, until: Some(self.until(days)?) })
    }

    fn write_token(&self, name: &str, claims: Claims) -> Result<Claims, KeysError> {
        let token = claims.sign(&self.signer);
        if token.len() > token::MAX_BYTES {
            return Err(KeysError::BadRequest(format!(
                "those names would make a token of over {} bytes",
                token::MAX_BYTES
            )));
        }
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
            (PUBLIC_KEY, BASE64_STANDARD.encode(self.signer.public_key()) + "\n"),
        ];
        self.write_root(role)?;
        files.iter().try_for_each(|(name, text)| write(&self.folder.join(role).join(name), text))
    }
}

fn check_name(name: &str) -> Result<(), KeysError> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    match (1..=64).contains(&name.len()) && name.chars().all(is_plain) {
        true => Ok(()),
        false => Err(KeysError::BadRequest("a token's name is 1 to 64 letters, digits, - and _".into())),
    }
}

fn ranges(texts: &[String]) -> Result<Vec<Range>, KeysError> {
    let advice = "is not a domain such as lab.example, or a network such as 10.1.0.0/16";
    let range =
        |text: &String| Range::parse(text).ok_or_else(|| KeysError::BadRequest(format!("{text:?} {advice}")));
    texts.iter().map(range).collect()
}

/// Sorted, so that warnings come in the same order each time.
fn entries(folder: &Path) -> Result<Vec<PathBuf>, KeysError> {
    let entries = fs::read_dir(folder).map_err(|cause| KeysError::File { path: folder.into(), cause })?;
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}

/// Each role's folder gets its own file, which goes with it when it is handed out.
fn keep_out_of_git(folder: &Path) -> Result<(), KeysError> {
    let file = folder.join(GITIGNORE);
    if file.exists() { Ok(()) } else { write(&file, "*\n") }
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
    let hosts = ["localhost", "127.0.0.1", "::1"].map(String::from);
    let files = [
        (AUTHORITY_CERTIFICATE, root_certificate(&key, names_only(constraints(&hosts, &[])))?),
        (AUTHORITY_KEY, key.serialize_pem()),
        (SIGNING_KEY, BASE64_STANDARD.encode(random::<32>()?) + "\n"),
        (HOSTS, hosts.join("\n") + "\n"),
    ];
    files.iter().try_for_each(|(name, text)| write(&draft.join(name), text))?;
    fs::rename(&draft, folder.join(FOLDER)).map_err(|cause| KeysError::File { path: draft, cause })
}

fn constraints(hosts: &[String], reserved: &[Range]) -> rcgen::NameConstraints {
    permitting(&[hosts, &[MONITOR_NAME.into()]].concat(), reserved)
}

fn root_certificate(key: &KeyPair, constraints: rcgen::NameConstraints) -> Result<String, KeysError> {
    let mut params = authority_params();
    params.name_constraints = Some(constraints);
    // Name constraints alone would leave it free to vouch for mail and for programs.
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    // The default comes from the key, and browsers refuse two certificates with one issuer and serial number.
    params.serial_number = Some(random::<16>()?.to_vec().into());
    Ok(params.self_signed(key).map_err(failed)?.pem())
}

/// The name constraints of the first certificate, and when it expires.
fn terms(pem: &str) -> Option<(Option<NameConstraints>, Duration)> {
    let der = CertificateDer::from_pem_slice(pem.as_bytes()).ok()?;
    let own = x509_cert::Certificate::from_der(&der).ok()?.tbs_certificate;
    Some((own.get().ok()?.map(|(_, constraints)| constraints), own.validity.not_after.to_unix_duration()))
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
