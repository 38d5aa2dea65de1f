//! What a lab's root can vouch for, and how long its tokens last.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};
use rustls::RootCertStore;
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::server::ParsedCertificate;
use troupe_ops::access::{Authority, Claims, Equipped, Order, Root, Scope};

fn equip(folder: &Path, hosts: &[&str], reserved: &[&str], days: Option<u32>) -> Equipped {
    let owned = |items: &[&str]| items.iter().map(ToString::to_string).collect();
    Authority::equip(folder, &Order { hosts: owned(hosts), reserved: owned(reserved), days }).unwrap()
}

/// The root's key, and a certificate for it that has no constraints.
fn unconstrained(folder: &Path) -> (CertificateParams, KeyPair) {
    let mut params = CertificateParams::default();
    params.distinguished_name.push(DnType::CommonName, "Troupe authority");
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    (params, KeyPair::from_pem(&fs::read_to_string(folder.join("authority/ca.key")).unwrap()).unwrap())
}

fn is_trusted(certificate: &CertificateDer, root: &Path) -> bool {
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(root).unwrap()).unwrap();
    #[allow(deprecated, reason = "it is the provider that Troupe uses")]
    let algorithms = rustls::crypto::ring::default_provider().signature_verification_algorithms.all;
    let parsed = ParsedCertificate::try_from(certificate).unwrap();
    verify_server_cert_signed_by_trust_anchor(&parsed, &roots, &[], UnixTime::now(), algorithms).is_ok()
}

/// Whether a certificate for this name, signed with the root's own key, is believed.
fn vouches_for(folder: &Path, root: &str, name: &str) -> bool {
    let ((params, key), own_key) = (unconstrained(folder), KeyPair::generate().unwrap());
    let certificate =
        CertificateParams::new([name.into()]).unwrap().signed_by(&own_key, &Issuer::new(params, key));
    is_trusted(certificate.unwrap().der(), &folder.join("player").join(root))
}

fn days_left(token: &Claims) -> u64 {
    (token.until.unwrap() - SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs()).div_ceil(24 * 60 * 60)
}

#[test]
fn the_root_vouches_only_for_the_labs_names_and_addresses() {
    let folder = tempfile::tempdir().unwrap();
    let hosts = ["World", "192.0.2.7", "uni.example", "a.uni.example."];
    equip(folder.path(), &hosts, &["lab.example", "10.1.0.0/16", "fd00::/64"], None);
    for ours in
        ["localhost", "::1", "world", "192.0.2.7", "a.uni.example", "b.lab.example", "10.1.2.3", "fd00::9"]
    {
        assert!(
            ["browser.crt", "ca.crt"].iter().all(|root| vouches_for(folder.path(), root, ours)),
            "{ours}"
        );
    }
    for theirs in
        ["bank.example", "bank.world", "b.a.uni.example", "xlab.example", "192.0.2.8", "10.2.0.1", "fd01::9"]
    {
        assert!(!vouches_for(folder.path(), "browser.crt", theirs), "{theirs}");
        let is_address = theirs.parse::<std::net::IpAddr>().is_ok();
        assert!(is_address || !vouches_for(folder.path(), "ca.crt", theirs), "{theirs}");
    }
    for (host, roots) in [
        ("c.lab.example", [Root::Kept, Root::Kept]),
        ("10.1.0.9", [Root::Kept, Root::Kept]),
        ("192.0.2.8", [Root::Kept, Root::Replaced]),
        ("delta", [Root::Replaced, Root::Replaced]),
    ] {
        let equipped = equip(folder.path(), &[host], &[], None);
        assert_eq!([equipped.root, equipped.browser_root], roots, "{host}");
        assert!(vouches_for(folder.path(), "browser.crt", host), "{host}");
    }
    let world = CertificateDer::from_pem_file(folder.path().join("world/tls.crt")).unwrap();
    assert!(is_trusted(&world, &folder.path().join("player/browser.crt")));
}

#[test]
fn a_root_without_constraints_gains_them_and_its_old_copies_go_on_working() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, old) = (scratch.path().join("keys"), scratch.path().join("old.crt"));
    equip(&folder, &["alpha"], &[], None);
    let (params, key) = unconstrained(&folder);
    fs::write(&old, params.self_signed(&key).unwrap().pem()).unwrap();
    for role in ["authority", "player"] {
        fs::copy(&old, folder.join(role).join("ca.crt")).unwrap();
    }
    assert!(vouches_for(&folder, "ca.crt", "bank.example"));
    let equipped = equip(&folder, &["beta"], &[], None);
    assert!(equipped.root == Root::Constrained && equipped.fresh.is_empty());
    assert!(!vouches_for(&folder, "ca.crt", "bank.example"));
    assert!(is_trusted(&CertificateDer::from_pem_file(folder.join("world/tls.crt")).unwrap(), &old));
}

#[test]
fn tokens_expire_by_default_and_are_renewed_under_the_same_id() {
    let folder = tempfile::tempdir().unwrap();
    let first = equip(folder.path(), &[], &[], None).tokens;
    assert_eq!(Vec::from_iter(first.iter().map(days_left)), [365; Scope::ALL.len()]);
    let authority = Authority::open(folder.path()).unwrap();
    let ada = authority.issue("ada", Scope::Player, &["ada".into()], None).unwrap();
    let renewed = authority.renew("ada", Some(3)).unwrap();
    assert_eq!([days_left(&ada), days_left(&renewed)], [365, 3]);
    assert_eq!(Claims { until: ada.until, ..renewed }, ada);

    authority.renew("agent", Some(100)).unwrap();
    assert_eq!(equip(folder.path(), &[], &[], None).fresh, ["agent"]);
    let shorter = equip(folder.path(), &[], &[], Some(60)).tokens;
    for (before, after) in first.iter().zip(shorter.iter().filter(|token| token.id != ada.id)) {
        assert_eq!((&after.id, days_left(after)), (&before.id, 60));
    }
    assert_eq!(days_left(&authority.issue("bo", Scope::Player, &[], None).unwrap()), 60);
}
