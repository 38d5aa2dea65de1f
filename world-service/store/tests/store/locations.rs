//! Reading a location, and showing one without its password. Nothing here connects.

use std::fs;

use troupe_store::{Environment, Location, StoreError};

use crate::harness::assert_says;

pub fn environment(variables: &[(&str, &str)]) -> Environment {
    let variables = variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    Environment { variables, ..Environment::default() }
}

fn parse(variables: &[(&str, &str)], text: &str) -> Result<Location, StoreError> {
    Location::parse_in(&environment(variables), text, None)
}

#[test]
fn a_location_is_shown_without_its_password() {
    for (text, shown) in [
        ("data/story", "data/story"),
        (r"C:\story", r"C:\story"),
        ("postgres", "postgres"),
        ("postgres://db", "postgres://db:5432/"),
        ("POSTGRESQL://ada:hunter2@db:6000/story", "postgres://ada@db:6000/story"),
        ("postgres://ada:hunter2%40%2F@[::1],b:7/my%20story", "postgres://ada@[::1]:5432,b:7/my story"),
        ("postgres://db/story?user=ada&password=hunter2&sslmode=require", "postgres://ada@db:5432/story"),
        ("postgres:///story?host=/run/db&port=7", "postgres://%2Frun%2Fdb:7/story"),
        ("postgres://db/story?user=ada@lab&password=hunter2@&ssl=true", "postgres://ada@lab@db:5432/story"),
        ("postgres://a:1/story?host=b,c&dbname=other", "postgres://b:1,c:1/other"),
        ("postgres:///story?hostaddr=::1", "postgres://[::1]:5432/story"),
    ] {
        let location = Location::parse_in(&Environment::default(), text, Some("hunter2".into())).unwrap();
        assert_eq!(location.to_string(), shown);
        assert!(!format!("{location:?}").contains("hunter2"));
    }
}

#[test]
fn a_bad_location_is_refused_without_being_quoted() {
    for (text, complaint) in [
        ("", "a folder, or a URL"),
        ("mysql://ada:hunter2@db/story", "a folder, or a URL"),
        ("postgres:/ada:hunter2@db/story", "a folder, or a URL"),
        ("host=db dbname=story", "a folder, or a URL"),
        ("host=db password=hunter2", "a folder, or a URL"),
        ("postgres://ada:hunter2/story", "port in the URL must be"),
        ("postgres://ada:x@hunter2@db/story", "%40"),
        ("postgres://ada:1/hunter2@db/story", "%2F"),
        ("postgres://ada:1?hunter2@db/story", "%3F"),
        ("postgres://ada:hunter2%é@db/story", "%25"),
        ("postgres://ada:hunter2%ff@db/story", "UTF-8"),
        ("postgres://ada:1?x=hunter2@db/story", "%3F"),
        ("postgres://ada:hunter2@a,b,c/story?port=1,2", "one for each host"),
        ("postgres://ada:hunter2@a,b/story?hostaddr=::1", "one address for each host"),
        ("postgres://db?hostaddr=hunter2", "must be an IP address"),
        ("postgres://?hostaddr=::1&sslmode=verify-full", "needs a host"),
        ("postgres://ada:hunter2@[::1/story", "IPv6"),
        ("postgres://db?password=x&hunter2", "no value"),
        ("postgres://db?password=x&hunter2=y", "write & as %26"),
        ("postgres://db?sslmode=hunter2", "sslmode in the URL must be"),
        ("postgres://db?sslmode=", "sslmode in the URL must be"),
        ("postgres://db?sslmod=require", r#"the option "sslmod" is not supported"#),
        ("postgres://db?channel_binding=hunter2", "channel_binding in the URL"),
        ("postgres://db?connect_timeout=hunter2", "connect_timeout in the URL must be"),
        ("postgres://db?sslrootcert=system&sslmode=require", "needs sslmode=verify-full"),
        ("postgres://db?ssl_max_protocol_version=TLSv1.1", "must allow TLSv1.2"),
    ] {
        let error = parse(&[], text).unwrap_err();
        assert_says(&error, complaint);
        assert!(!error.is_passing() && !format!("{error} {error:?}").contains("hunter2"), "{error}");
    }
}

#[test]
fn variables_give_what_the_url_leaves_out() {
    let variables = [("PGHOST", "far"), ("PGPORT", "7"), ("PGUSER", "bo"), ("PGDATABASE", "other")];
    for (text, shown) in [
        ("postgres://", "postgres://bo@far:7/other"),
        ("postgres://db", "postgres://bo@db:7/other"),
        ("postgres://:8/story", "postgres://bo@far:8/story"),
        ("postgres://ada@db:8/story", "postgres://ada@db:8/story"),
        ("postgres://a,b:8/", "postgres://bo@a:5432,b:8/other"),
    ] {
        assert_eq!(parse(&variables, text).unwrap().to_string(), shown);
    }
}

#[test]
fn a_service_ranks_between_the_url_and_the_variables() {
    let home = tempfile::tempdir().unwrap();
    let own =
        "# Mine\n[story]\nhost=near\n\n  port=8\n[bad]\nsslcrl=x\n[odd]\nhots=x\n[ldap]\nldap://x?a=b\n";
    fs::write(home.path().join(".pg_service.conf"), own).unwrap();
    fs::write(home.path().join("pg_service.conf"), "[story]\nuser=no\n[shared]\r\ndbname=ours\r\n").unwrap();
    let system = home.path().to_str().unwrap();
    let variables = [("PGHOST", "far"), ("PGUSER", "bo"), ("PGSERVICE", "story"), ("PGSYSCONFDIR", system)];
    let environment = Environment { home: Some(home.path().into()), ..environment(&variables) };
    for (text, outcome) in [
        ("postgres://", "postgres://bo@near:8/"),
        ("postgres://:9", "postgres://bo@near:9/"),
        ("postgres://?service=shared", "postgres://bo@far:5432/ours"),
        ("postgres://?service=absent", r#"no service file defines the service "absent""#),
        ("postgres://?service=bad", ".pg_service.conf:7 is not supported"),
        ("postgres://?service=odd", r#":9: the option "hots" is not supported"#),
        ("postgres://?service=ldap", ":11: LDAP is not supported"),
    ] {
        match Location::parse_in(&environment, text, None) {
            Ok(location) => assert_eq!(location.to_string(), outcome),
            Err(error) => assert_says(error, outcome),
        }
    }
    let missing = parse(&[("PGSERVICEFILE", "absent.conf")], "postgres://?service=story");
    assert_says(missing.unwrap_err(), "absent.conf");
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (option, variable, value) in [
        ("gssencmode", "PGGSSENCMODE", "require"),
        ("host", "PGHOST", "@abstract"),
        ("load_balance_hosts", "PGLOADBALANCEHOSTS", "random"),
        ("require_auth", "PGREQUIREAUTH", "scram-sha-256"),
        ("requirepeer", "PGREQUIREPEER", "postgres"),
        ("sslcertmode", "PGSSLCERTMODE", "require"),
        ("sslcrl", "PGSSLCRL", "root.crl"),
        ("sslcrldir", "PGSSLCRLDIR", "lists"),
        ("sslmode", "PGSSLMODE", "verify"),
        ("sslnegotiation", "PGSSLNEGOTIATION", "direct"),
    ] {
        assert_says(parse(&[], &format!("postgres://?{option}={value}")).unwrap_err(), option);
        assert_says(parse(&[(variable, value)], "postgres://").unwrap_err(), variable);
        parse(&[(variable, value)], "a/folder").unwrap();
    }
    parse(&[("PGGSSENCMODE", "disable"), ("PGSSLMODE", "")], "postgres://db?client_encoding=LATIN1").unwrap();
}
