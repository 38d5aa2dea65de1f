//! What a server is sent when Troupe logs in, and whether it is sent over TLS. Nothing here needs PostgreSQL.

use std::fs;
use std::path::Path;

use troupe_store::{Environment, Location, Reader};

use crate::harness::assert_says;
use crate::locations::environment;
use crate::mock_server::{self, fixture};

const TLS: &str = "heard <secret> in TLSv1_3";
const PLAIN: &str = "heard <secret> in plain text";

/// What the mock server heard, or why Troupe would not talk to it.
fn attempt(environment: &Environment, url: &str) -> String {
    let error = Reader::open(&Location::parse_in(environment, url, None).unwrap()).unwrap_err();
    assert!(!error.is_passing(), "{error}");
    error.to_string()
}

#[track_caller]
fn check(certificate: Option<&str>, options: &str, outcome: &str) {
    let port = mock_server::start(certificate);
    let url = format!("postgres://ada:secret@db.test:{port}/story?hostaddr=127.0.0.1&{options}");
    let said = attempt(&Environment::default(), &url);
    assert!(said.contains(outcome), "{certificate:?} with {options}: {outcome:?} is not in: {said}");
    assert_eq!(said.contains("heard"), outcome.contains("heard"), "{said}");
}

fn trusting(root: &str) -> String {
    format!("sslmode=verify-full&sslrootcert={}", fixture(root))
}

fn write_private(path: &Path, text: impl AsRef<[u8]>, _mode: u32) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(_mode)).unwrap();
}

#[test]
fn certificates_from_postgresqls_own_recipes_get_tls_in_every_mode() {
    for (certificate, root) in [
        ("self-signed.crt", "self-signed.crt"),
        ("v1.crt", "root.crt"),
        ("chained.crt", "root.crt"),
        ("common-name.crt", "root.crt"),
    ] {
        let (certificate, full) = (Some(certificate), trusting(root));
        for options in ["", "sslmode=require", &full, &format!("{full}&sslmode=verify-ca&host=other.test")] {
            check(certificate, options, TLS);
        }
        check(certificate, &format!("{full}&ssl_max_protocol_version=TLSv1.2"), "heard <secret> in TLSv1_2");
        check(certificate, &format!("{full}&host=other.test"), r#"but only for ["db.test"]"#);
        check(certificate, &trusting("impostor.crt"), "no authority in sslrootcert");
        check(certificate, "sslrootcert=system", "certificate is refused");
    }
}

#[test]
fn a_certificate_that_proves_nothing_is_refused() {
    for (certificate, root, complaint) in [
        ("expired.crt", "root.crt", "CN=db.test has expired"),
        ("under-leaf.crt", "root.crt", "CN=plain.test is not meant for this use"),
        ("for-clients.crt", "root.crt", "is not meant for this use"),
        ("outside.crt", "constrained.crt", "CN=constrained.test has constraints"),
        ("self-signed.crt", "root.crt", "no authority in sslrootcert"),
        ("v1.crt", "absent.crt", "absent.crt"),
        ("v1.crt", "test.key", "it holds no certificate"),
    ] {
        check(Some(certificate), &trusting(root), complaint);
    }
    check(Some("v1.crt"), "sslmode=verify-ca", "set sslrootcert");
}

#[test]
fn alternative_names_take_the_place_of_the_common_name() {
    for (host, outcome) in [
        ("A.lab.test", TLS),
        ("127.0.0.1", TLS),
        ("db.test", "not valid for name"),
        ("lab.test", "not valid for name"),
        ("a.b.lab.test", "not valid for name"),
        ("127.0.0.2", "not valid for name"),
    ] {
        check(Some("named.crt"), &format!("{}&host={host}", trusting("root.crt")), outcome);
    }
}

#[test]
fn on_loopback_sslmode_falls_back_as_in_libpq() {
    for (certificate, options, outcome) in [
        (None, "", PLAIN),
        (None, "sslmode=require", "the server has no TLS"),
        (None, "ssl=true", "the server has no TLS"),
        (None, "requiressl=1", "the server has no TLS"),
        (Some("v1.crt"), "sslmode=disable", PLAIN),
        (Some("v1.crt"), "sslmode=allow", PLAIN),
        (Some("v1.crt"), "sslmode=allow&user=tls", TLS),
        (Some("v1.crt"), "user=plain", PLAIN),
        (Some("v1.crt"), "sslmode=require&user=plain", "no pg_hba.conf entry"),
    ] {
        check(certificate, options, outcome);
    }
}

/// Linux delivers a connection to 0.0.0.0 to this machine, though it is not a loopback address.
#[cfg(target_os = "linux")]
#[test]
fn off_loopback_plain_text_is_used_only_when_asked_for() {
    let advice = "plain text is used only if you ask for it with sslmode=disable";
    let stranger = format!("sslrootcert={}", fixture("impostor.crt"));
    for (certificate, options, outcome) in [
        (Some("v1.crt"), "", TLS),
        (None, "", advice),
        (Some("v1.crt"), "user=plain", advice),
        (Some("v1.crt"), &stranger, advice),
        (Some("v1.crt"), &format!("{stranger}&sslmode=prefer"), advice),
        (None, "sslmode=disable", PLAIN),
        (None, "sslmode=allow", PLAIN),
        (None, "sslmode=prefer", PLAIN),
    ] {
        check(certificate, &format!("hostaddr=0.0.0.0&{options}"), outcome);
    }
}

#[test]
fn variables_decide_the_login_and_its_tls() {
    let (port, root) = (mock_server::start(Some("v1.crt")).to_string(), fixture("root.crt"));
    let environment = environment(&[
        ("PGHOST", "db.test"),
        ("PGHOSTADDR", "127.0.0.1"),
        ("PGPORT", &port),
        ("PGUSER", "bo"),
        ("PGPASSWORD", r"it's \ here"),
        ("PGDATABASE", "other"),
        ("PGOPTIONS", "-c geqo=off"),
        ("PGAPPNAME", "mine"),
        ("PGSSLMODE", "verify-full"),
        ("PGSSLROOTCERT", &root),
    ]);
    for (url, outcome) in [
        ("postgres://", r#"heard <it's \ here> in TLSv1_3 name=Some("db.test")"#),
        ("postgres://", "user bo database other options -c geqo=off application_name mine"),
        ("postgres://ada:secret@/story?fallback_application_name=no", "user ada database story"),
        ("postgres://?fallback_application_name=no", "application_name mine"),
        ("postgres://?sslsni=0", "name=None"),
        ("postgres://other.test", "not valid for name"),
        ("postgres://:secret@?sslmode=disable", PLAIN),
        ("postgres://?channel_binding=require", "did not use channel binding"),
    ] {
        assert_says(attempt(&environment, url), outcome);
    }
    let from_file = Location::parse_in(&environment, "postgres://", Some("secret".into())).unwrap();
    assert_says(Reader::open(&from_file).unwrap_err(), TLS);
}

#[test]
fn a_server_that_is_not_trusted_does_not_end_the_search() {
    let [first, second] = ["expired.crt", "v1.crt"].map(|certificate| mock_server::start(Some(certificate)));
    let hosts = format!("db.test:{first},db.test:{second}?hostaddr=127.0.0.1,127.0.0.1");
    let url = format!("postgres://ada:secret@{hosts}&{}", trusting("root.crt"));
    assert_says(attempt(&Environment::default(), &url), TLS);
}

#[test]
fn the_password_file_is_matched_line_by_line() {
    let (home, port) = (tempfile::tempdir().unwrap(), mock_server::start(None));
    let environment = Environment { home: Some(home.path().into()), ..Environment::default() };
    let lines = format!(
        "#*:*:*:*:comment\n*:1:*:*:port\ndb.test:{port}:story:ada:a\\:b\\\\c\r\n*:*:bo:bo:own\n127.0.0.1:*:*:*:address\n"
    );
    let file = home.path().join(".pgpass");
    write_private(&file, &lines, 0o600);
    let login =
        |rest: &str| attempt(&environment, &format!("postgres://{rest}?hostaddr=127.0.0.1&port={port}"));
    assert_says(login("ada@db.test/story"), r"heard <a:b\c>");
    assert_says(login("ada:secret@db.test/story"), PLAIN);
    assert_says(login("bo@db.test"), "heard <own>");
    assert_says(login("cy@"), "heard <address>");
    assert_says(login("cy@db.test"), "the server wants a password");
    if cfg!(unix) {
        write_private(&file, &lines, 0o644);
        assert_says(login("ada@db.test/story"), ".pgpass was not used: others can read it");
    }
}

#[test]
fn files_in_the_home_folder_are_the_default_root_and_client_certificate() {
    let (home, port) = (tempfile::tempdir().unwrap(), mock_server::start(Some("v1.crt")));
    let environment = Environment { home: Some(home.path().into()), ..Environment::default() };
    let put = |name: &str, source: &str, mode| {
        write_private(&home.path().join(".postgresql").join(name), fs::read(fixture(source)).unwrap(), mode);
    };
    let login = |options: &str| {
        attempt(&environment, &format!("postgres://ada:secret@127.0.0.1:{port}?sslmode=require&{options}"))
    };
    put("root.crt", "impostor.crt", 0o644);
    assert_says(login(""), "no authority in sslrootcert");
    put("root.crt", "root.crt", 0o644);
    assert_says(login("sslmode=verify-ca"), "certified=false");
    put("postgresql.crt", "for-clients.crt", 0o644);
    assert_says(login(""), "sslkey must name its key");
    if cfg!(unix) {
        put("postgresql.key", "test.key", 0o644);
        assert_says(login(""), "others can read it");
    }
    put("postgresql.key", "test.key", 0o600);
    assert_says(login(""), "certified=true");
    assert_says(login("sslcertmode=disable"), "certified=false");
    assert_says(login(&format!("sslcert={}", fixture("root.crt"))), "sslkey is not the key of sslcert");
    put("root.crl", "root.crt", 0o644);
    assert_says(login(""), "root.crl: revocation lists are not supported");
}
