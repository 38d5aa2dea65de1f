//! Reading a location, and showing one without its password. Nothing here connects.

use troupe_store::Location;

use crate::harness::assert_says;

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
    ] {
        let location = Location::parse(text, Some("hunter2".into())).unwrap();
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
        ("host=db password=hunter2", "a folder, or a URL"),
        ("postgres://ada:hunter2/story", "a port must be"),
        ("postgres://ada:x@hunter2@db/story", "%40"),
        ("postgres://ada:1/hunter2@db/story", "%2F"),
        ("postgres://ada:1?hunter2@db/story", "%3F"),
        ("postgres://ada:hunter2%é@db/story", "%25"),
        ("postgres://ada:hunter2%ff@db/story", "UTF-8"),
        ("postgres://ada:hunter2@/story", "no host"),
        ("postgres://ada:hunter2@a,,b/story", "empty"),
        ("postgres://ada:hunter2@[::1/story", "IPv6"),
        ("postgres://db?password=x&hunter2", "no value"),
        ("postgres://db?password=x&hunter2=y", "an option other than"),
        ("postgres://db?sslmode=hunter2", "sslmode must be"),
        ("postgres://db?connect_timeout=0", "connect_timeout must be"),
    ] {
        let error = Location::parse(text, None).unwrap_err();
        assert_says(&error, complaint);
        assert!(!error.is_passing() && !format!("{error} {error:?}").contains("hunter2"), "{error}");
    }
}
