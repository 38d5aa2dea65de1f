//! Checks which source wins, and what each mistake says.

use super::*;

/// Loads with `file` as the default file, which errors call `troupe.toml`.
fn load(file: impl AsRef<[u8]>, environment: &[(&str, &str)], flags: &[Flag]) -> Result<Settings, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(DEFAULT_FILE);
    std::fs::write(&path, file).unwrap();
    let environment: Vec<_> = environment.iter().map(|(name, value)| (name.into(), value.into())).collect();
    Settings::load_from(None, &path, &environment, flags)
        .map_err(|error| error.to_string().replace(path.to_str().unwrap(), DEFAULT_FILE))
}

fn listen_flag(value: &str) -> [Flag; 1] {
    [Flag { name: "--listen", key: "world.listen", value: value.into() }]
}

#[test]
fn the_file_wins_then_the_environment_then_the_flag() {
    let file = "[world]\nlisten = 'localhost:1'\ntick_ms = 100";
    let environment = [("TROUPE_WORLD__LISTEN", "127.0.0.1:2"), ("TROUPE_WORLD__TICK_MS", "50")];
    let seen = |settings: Settings| (settings.world.listen, settings.world.tick_ms);
    assert_eq!(load("", &[], &[]), Ok(Settings::default()));
    assert_eq!(load(file, &[], &[]).map(seen), Ok((loopback(1), 100)));
    assert_eq!(load(file, &environment, &[]).map(seen), Ok((loopback(2), 50)));
    assert_eq!(load(file, &environment, &listen_flag("127.0.0.1:7411")).map(seen), Ok((loopback(7411), 50)));
}

#[test]
fn every_key_can_be_set_through_its_variable() {
    let environment = [
        ("TROUPE_WORLD__LISTEN", "localhost:1"),
        ("TROUPE_WORLD__TELNET", "localhost:2"),
        ("TROUPE_WORLD__DATA", "saves"),
        ("TROUPE_WORLD__STORE", "postgres://db/story"),
        ("TROUPE_WORLD__STORE_PASSWORD_FILE", "password"),
        ("TROUPE_WORLD__LEASE_MS", "500"),
        ("TROUPE_WORLD__KEEP_ENTRIES", "7"),
        ("TROUPE_WORLD__TICK_MS", "60000"),
        ("TROUPE_WORLD__SNAPSHOT_EVERY", "18446744073709551615"),
        ("TROUPE_BRIDGE__LISTEN", "localhost:3"),
        ("TROUPE_BRIDGE__WEB", "localhost:0"),
        ("TROUPE_BRIDGE__WORLD", "a:1, e:6,"),
        ("TROUPE_BRIDGE__NAME", "007"),
        ("TROUPE_BRIDGE__ORIGINS", "http://A:1/, null"),
        ("TROUPE_AGENT__WORLD", "b:2"),
        ("TROUPE_AGENT__BRIDGE", "c:3"),
        ("TROUPE_AGENT__NAME", " left "),
        ("TROUPE_AGENT__CHECKPOINT_TICKS", "1"),
        ("TROUPE_PLAY__WORLD", "[::1]:4"),
        ("TROUPE_PLAY__NAME", "True"),
        ("TROUPE_DIRECT__BRIDGE", "d:5"),
        ("TROUPE_SECURITY__KEYS", "keys"),
        ("TROUPE_SECURITY__INSECURE", "TRUE"),
        ("TROUPE_SECURITY__RATE", "9"),
        ("TROUPE_LIVENESS__SILENCE_MS", "501"),
        ("TROUPE_LIVENESS__PING_INTERVAL_MS", "502"),
        ("TROUPE_LIVENESS__PING_TIMEOUT_MS", "503"),
        ("TROUPE_MONITOR__LISTEN", "localhost:6"),
        ("TROUPE_LOG__FORMAT", "json"),
    ];
    assert!(KEYS.iter().map(|key| sources::variable(key)).eq(environment.map(|(name, _)| name)));
    let some = |text: &str| Some(text.to_owned());
    let expected = Settings {
        world: WorldSettings {
            listen: loopback(1),
            telnet: some("127.0.0.1:2"),
            data: some("postgres://db/story"),
            store_password_file: Some("password".into()),
            lease_ms: 500,
            keep_entries: Some(7),
            tick_ms: 60_000,
            snapshot_every: u64::MAX,
        },
        bridge: BridgeSettings {
            listen: loopback(3),
            web: loopback(0),
            world: some("a:1,e:6"),
            name: some("007"),
            origins: "http://a:1 null".into(),
        },
        agent: AgentSettings {
            world: some("b:2"),
            bridge: some("c:3"),
            name: some("left"),
            checkpoint_ticks: 1,
        },
        play: PlaySettings { world: some("[::1]:4"), name: some("True") },
        direct: DirectSettings { bridge: some("d:5") },
        security: SecuritySettings { keys: Some("keys".into()), insecure: true, rate: 9 },
        liveness: Liveness { silence_ms: 501, ping_interval_ms: 502, ping_timeout_ms: 503 },
        monitor: MonitorSettings { listen: Some(loopback(6)) },
        log: LogSettings { format: LogFormat::Json },
    };
    let but_data: Vec<_> =
        environment.into_iter().filter(|(name, _)| *name != "TROUPE_WORLD__DATA").collect();
    assert_eq!(load("", &but_data, &[]).as_ref(), Ok(&expected));
    let peers = [
        expected.bridge_world(),
        expected.agent_world(),
        expected.agent_bridge(),
        expected.play_world(),
        expected.direct_bridge(),
    ];
    assert_eq!(peers, ["a:1,e:6", "b:2", "c:3", "[::1]:4", "d:5"]);
}

#[test]
fn peers_fall_back_on_listen_addresses_that_can_be_dialled() {
    let settings = load("world.listen = '0.0.0.0:1'\nbridge.listen = '[::]:2'", &[], &[]).unwrap();
    let peers =
        [settings.bridge_world(), settings.agent_world(), settings.agent_bridge(), settings.play_world()];
    assert_eq!(peers, ["127.0.0.1:1", "127.0.0.1:1", "[::1]:2", "127.0.0.1:1"]);
}

#[test]
fn a_named_file_beats_the_variable_which_beats_the_default_file() {
    let folder = tempfile::tempdir().unwrap();
    let [named, by_variable, default, missing] = ["1", "2", "3", "4"].map(|name| folder.path().join(name));
    for (path, tick_ms) in [(&named, 1), (&by_variable, 2), (&default, 3)] {
        std::fs::write(path, format!("world.tick_ms = {tick_ms}")).unwrap();
    }
    let tick_ms = |file: Option<&Path>, variable: Option<&Path>, default: &Path| {
        let environment = Vec::from_iter(variable.map(|path| ("TROUPE_CONFIG".into(), path.into())));
        Settings::load_from(file, default, &environment, &[]).map(|settings| settings.world.tick_ms).ok()
    };
    assert_eq!(tick_ms(Some(&named), Some(&by_variable), &default), Some(1));
    assert_eq!(tick_ms(None, Some(&by_variable), &default), Some(2));
    assert_eq!(tick_ms(None, None, &default), Some(3));
    assert_eq!(tick_ms(None, None, &missing), Some(1000));
    assert_eq!(tick_ms(Some(&missing), None, &default), None);
    assert_eq!(tick_ms(None, Some(&missing), &default), None);
}

#[test]
fn a_folder_from_a_later_source_replaces_a_database() {
    let data = [Flag { name: "--data", key: "world.data", value: "saves".into() }];
    assert_eq!(load("world.store = 'postgres://db/story'", &[], &data).unwrap().world.data.unwrap(), "saves");
    let both = load("world = { data = 'saves', store = 'postgres://db/story' }", &[], &[]).unwrap_err();
    assert_eq!(both, "troupe.toml: set world.data or world.store, and not both");
}

#[test]
fn telnet_is_off_for_a_world_off_loopback_unless_it_is_asked_for() {
    let telnet = |file| load(file, &[], &[]).unwrap().world.telnet();
    assert_eq!(telnet(""), Some(loopback(7413)));
    assert_eq!(telnet("world.telnet = 'off'"), None);
    assert_eq!(telnet("world.listen = '0.0.0.0:1'"), None);
    assert_eq!(telnet("world = { listen = '0.0.0.0:1', telnet = 'localhost:2' }"), Some(loopback(2)));
}

#[test]
fn no_mistake_repeats_a_password() {
    for file in [
        "world.store = 'mysql://u:hunter2@db/x'",
        "world.store = postgres://u:hunter2@db/x",
        "world.listen = 'postgres://u:hunter2@db'",
    ] {
        let error = load(file, &[], &[]).unwrap_err();
        assert!(!error.contains("hunter2"), "{error}");
    }
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    let settings = load("\u{feff}[world]\r\ntick_ms = 5\r\n[play]\r\n", &[], &[]).unwrap();
    assert_eq!(Ok(settings), load("[world]\ntick_ms = 5\n", &[], &[]));
}

#[test]
fn a_no_break_space_is_named_only_if_it_is_on_the_faulty_line() {
    let is_named = |text: &str| load(text, &[], &[]).unwrap_err().contains("no-break");
    assert!(is_named("[world]\ntick_ms =\u{A0}500"));
    assert!(!is_named("# 500\u{A0}ms\n[world]\ntick_ms 500"));
}

#[test]
fn a_mistake_in_the_file_names_the_file() {
    let check = |file: &[u8], expected: &str| {
        let error = load(file, &[("TROUPE_WORLD__TICK_MS", "50")], &[]).unwrap_err();
        assert!(error.starts_with(&format!("troupe.toml: {expected}")), "{error}");
    };
    check(b"[world]\ntickms = 5", r#"no setting is named "world.tickms"; did you mean "world.tick_ms"?"#);
    check(b"[wrld]\ndata = 'x'", r#"no setting is named "wrld.data"; did you mean "world.data"?"#);
    check(b"tick_ms = 5", r#"no setting is named "tick_ms"; use "world.tick_ms""#);
    check(b"[stage]", r#"no setting is named "stage"; use "#);
    check(b"world.tick_ms = 0", r#"world.tick_ms must be a whole number from 1 to 60000, not "0""#);
    check(b"world.tick_ms = 1.5", "world.tick_ms must be a string or a whole number");
    check(b"[world.tick_ms]", "world.tick_ms must be a string or a whole number");
    check(b"\n[world", "TOML parse error at line 2");
    check(b"[play]\nname = 'Zo\xeb'", "line 2 is not UTF-8 text");
    check(b"[\0p\0", "line 1 is not UTF-8 text");
    check(&vec![b' '; 2 << 20], "a settings file may hold at most");
}

#[test]
fn a_mistake_in_a_variable_or_flag_names_it() {
    let check = |name: &str, value: &str, expected: &str| {
        assert_eq!(load("", &[(name, value)], &[]).unwrap_err(), expected);
    };
    check(
        "TROUPE_WORLD_TICK_MS",
        "50",
        r#"the environment: no setting is named "TROUPE_WORLD_TICK_MS"; did you mean "TROUPE_WORLD__TICK_MS"?"#,
    );
    check(
        "TROUPE_AGENT__WORLD",
        "world",
        r#"TROUPE_AGENT__WORLD: agent.world must be HOST:PORT, such as localhost:7411, or several in one text with commas between, not "world""#,
    );
    check("TROUPE_PLAY__NAME", "", r#"TROUPE_PLAY__NAME: play.name must be a name, not """#);
    check("TROUPE_CONFIG", "", "TROUPE_CONFIG: the path is empty");
    let error = load("", &[], &listen_flag("7411")).unwrap_err();
    assert!(error.starts_with("--listen: world.listen must be an address such as"), "{error}");
}

#[cfg(unix)]
#[test]
fn a_variable_that_is_not_utf8_matters_only_if_it_is_ours() {
    use std::os::unix::ffi::OsStringExt;
    let load = |name: &[u8]| {
        let environment = [(OsString::from_vec(name.into()), OsString::from_vec(vec![0xff]))];
        Settings::load_from(None, Path::new(""), &environment, &[]).map_err(|error| error.to_string())
    };
    assert_eq!(load(b"OTHER\xff"), Ok(Settings::default()));
    assert_eq!(load(b"TROUPE_PLAY__NAME"), Err("TROUPE_PLAY__NAME: the value is not UTF-8".into()));
    assert!(load(b"TROUPE_\xff").is_err());
}

#[test]
fn a_file_in_utf_16_is_read() {
    let text = "\u{feff}[play]\r\nname = 'Zoë'\r\n";
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = text.encode_utf16().flat_map(to_bytes).collect();
        assert_eq!(load(bytes, &[], &[]).unwrap().play.name.as_deref(), Some("Zoë"));
    }
}
