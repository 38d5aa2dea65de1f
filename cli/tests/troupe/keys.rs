//! Making keys, and the rule that nothing leaves loopback without them.

use std::fs;

use crate::harness::{Folder, Process, World, assert_has, test_world};

#[test]
fn nothing_listens_or_dials_off_loopback_without_keys_or_leave() {
    let folder = Folder::new();
    // Each is refused before any socket is opened or any name looked up.
    for args in [
        &["world", "--listen=0.0.0.0:0"][..],
        &["world", "--telnet=0.0.0.0:0"],
        &["world", "--monitor=[::]:0"],
        &["bridge", "--listen=0.0.0.0:0"],
        &["bridge", "--web=0.0.0.0:0"],
        &["bridge", "--world=localhost:1,world.invalid:1"],
        &["agent", "--bridge=bridge.invalid:1"],
        &["play", "--world=world.invalid:1"],
        &["direct", "nan", "--bridge=bridge.invalid:1"],
        &["body", "swap", "nan", "blob", "--bridge=bridge.invalid:1"],
        &["status", "--world=world.invalid:1"],
        &["admin", "rollback", "--world=world.invalid:1"],
        &["conform", "--listen=0.0.0.0:0"],
    ] {
        let mut process = Process::spawn(
            folder
                .command(args)
                .env("TROUPE_BRIDGE__WORLD", "localhost:1")
                .env("TROUPE_AGENT__WORLD", "localhost:1"),
        );
        assert_eq!(process.finish(), Some(2));
        assert_has(&process.stderr(), "is not on loopback, so it needs TLS and tokens");
    }
    assert!(!folder.path("troupe-data").exists());

    let mut command = World::command(&folder);
    command
        .args([&test_world("hall"), "--listen=0.0.0.0:0", "--insecure"])
        .env_remove("TROUPE_WORLD__TELNET");
    let world = World::start_as(&mut command);
    assert_eq!(world.telnet, "off");
    assert_has(&world.process.stderr(), "neither encrypted nor guarded");
}

#[test]
fn making_keys_again_keeps_what_was_handed_out_and_adds_hosts() {
    let folder = Folder::new();
    assert_has(&folder.output(&["keys", "alpha"]), "localhost, 127.0.0.1, ::1 and alpha");
    let read = |name: &str| fs::read_to_string(folder.path(&format!("keys/{name}"))).unwrap();
    folder.output(&["token", "bridge", "--name=spare"]);
    let spare = read("spare/tls.crt");
    let before = ["player/token", "player/ca.crt", "world/tokens.pub", "world/tls.crt"].map(read);
    assert_has(&folder.output(&["keys", "192.0.2.7"]), "alpha and 192.0.2.7");
    let after = ["player/token", "player/ca.crt", "world/tokens.pub", "world/tls.crt"].map(read);
    assert!(before[..3] == after[..3] && before[3] != after[3] && spare != read("spare/tls.crt"));
    #[cfg(unix)]
    for secret in ["authority/ca.key", "authority/tokens.key", "world/tls.key", "operator/token", "operator"]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(
            folder.path(&format!("keys/{secret}")).metadata().unwrap().permissions().mode() & 0o077,
            0,
            "{secret}"
        );
    }

    // As a mail program and Windows would leave them.
    let wrapped: String = read("watcher/token")
        .as_bytes()
        .chunks(72)
        .map(|line| str::from_utf8(line).unwrap().to_owned() + "\r\n")
        .collect();
    let utf16: Vec<u8> = format!("\u{feff}{wrapped}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    folder.write("sent/ca.crt", &format!("\u{feff}{}", before[1].replace('\n', "\r\n")));
    fs::write(folder.path("sent/token"), utf16).unwrap();
    let world = World::start(&folder, &[&test_world("hall"), "--keys=keys/world"]);
    assert_has(&folder.output(&["status", "--keys=sent", "--world", &world.address]), "serving");

    folder.output(&["token", "player", "--name=ada", "--only=ada"]);
    let mut ada = folder.spawn(&["play", "--keys=keys/ada", "--world", &world.address]);
    ada.expect("You arrive");
    assert_eq!(folder.export()[0].actor.as_deref(), Some("ada"));
}

#[test]
fn a_mistake_with_keys_is_named_and_changes_nothing() {
    let folder = Folder::new();
    assert_has(&folder.refusal(2, &["token", "player", "--name=ada"]), "there is no authority here");
    assert_has(&folder.refusal(2, &["keys", "alpha:7411"]), "leave out any port");
    assert!(!folder.path("keys").exists());
    folder.output(&["keys"]);
    folder.write("cut/token", &fs::read_to_string(folder.path("keys/player/token")).unwrap()[..100]);
    fs::copy(folder.path("keys/player/ca.crt"), folder.path("cut/ca.crt")).unwrap();
    fs::copy(folder.path("keys/bridge/tls.key"), folder.path("keys/world/tls.key")).unwrap();
    for (args, complaint) in [
        (&["token", "player", "--name=operator"][..], "this is there already"),
        (&["token", "player", "--name=../out"], "letters, digits"),
        (&["token", "operator", "--name=x", "--only=nan"], "cannot be limited"),
        (&["token", "--renew", "--name=nobody"], "nobody"),
        (&["keys", "--reserve=10.0.0.1/8"], "or a network such as"),
        (&["keys", "--reserve=0.0.0.0/0"], "or a network such as"),
        (&["token", "king", "--name=x"], "watcher, player"),
        (&["play", "--keys=cut", "--world=localhost:1"], "this is not a whole Troupe token"),
        (&["play", "--keys=absent", "--world=localhost:1"], "absent"),
        (&["world", "--keys=keys/player"], "is this the right folder"),
        (&["world", "--keys=keys"], "does not go with tls.crt"),
    ] {
        assert_has(&folder.refusal(2, args), complaint);
    }
    fs::remove_dir_all(folder.path("keys/authority")).unwrap();
    assert_has(&folder.refusal(2, &["keys"]), "without their authority");
}

#[test]
fn a_secret_in_the_wrong_place_is_not_repeated_and_a_mistyped_id_is_not_revoked() {
    let (folder, url) = (Folder::new(), "postgres://troupe:hunter2@db.invalid/story");
    folder.output(&["keys"]);
    let token = fs::read_to_string(folder.path("keys/player/token")).unwrap();
    let (token, signature) = (token.trim(), token.trim().rsplit('.').next().unwrap());
    for args in [
        &["world", url][..],
        &["export", url],
        &["restore", url, "--data=data"],
        &["play", "--world=localhost:1", "--keys", token],
        &["play", token],
        &["admin", "revoke", &token[..token.len() - 1], "--world=localhost:1"],
    ] {
        let complaint = folder.refusal(2, args);
        assert!(!complaint.contains("hunter2") && !complaint.contains(&signature[..20]), "{complaint}");
    }
    assert_has(
        &folder.refusal(2, &["admin", "revoke", "ada-00000000", "--world=localhost:1"]),
        "is not an id",
    );
}

#[test]
fn a_host_outside_the_roots_names_needs_a_new_root_which_accepts_the_old_certificates() {
    let (folder, hall) = (Folder::new(), test_world("hall"));
    folder.output(&["keys", "alpha"]);
    for file in ["ca.crt", "token"] {
        folder.write(
            &format!("old/{file}"),
            &fs::read_to_string(folder.path(&format!("keys/watcher/{file}"))).unwrap(),
        );
    }
    let before = World::start(&folder, &[&hall, "--keys=keys"]);
    assert_has(&folder.output(&["keys", "beta"]), "ca.crt is new");
    assert_has(&folder.output(&["status", "--keys=keys", "--world", &before.address]), "serving");
    drop(before);
    let after = World::start(&folder, &[&hall, "--keys=keys"]);
    assert_has(&folder.output(&["status", "--keys=keys", "--world", &after.address]), "serving");
    let mut stale = folder.spawn(&["status", "--keys=old", "--world", &after.address]);
    stale.expect("get the new ca.crt");
    assert!(!folder.output(&["keys", "beta"]).contains("ca.crt"));
}

#[test]
fn a_token_that_expires_soon_is_warned_of_at_both_ends_until_it_is_renewed() {
    let folder = Folder::new();
    assert_has(&folder.output(&["keys"]), "tokens are good for 365 days");
    let made = folder.output(&["token", "watcher", "--name=kim", "--days=20"]);
    let id = made.split(' ').nth(2).unwrap();
    let world = World::start(&folder, &[&test_world("hall"), "--keys=keys"]);
    let errors = |args: &[&str]| {
        let output = folder.command(args).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    };
    let (status, warning) =
        (["status", "--keys=keys/kim", "--world", &world.address], format!("{id} expires at"));
    for args in [&status[..], &status, &["keys"]] {
        assert_has(&errors(args), &warning);
    }
    assert_has(&errors(&status), "troupe token --renew --name kim");
    assert_eq!(world.process.stderr().matches(&warning).count(), 1);
    assert_has(&folder.output(&["token", "--renew", "--name=kim"]), id);
    assert_eq!(errors(&status), "");
}

#[test]
fn keys_stay_out_of_git_and_the_files_beside_them_do_not() {
    let folder = Folder::new();
    folder.output(&["keys"]);
    folder.write("lab/notes.txt", "Mine");
    folder.output(&["keys", "--dir=lab"]);
    folder.output(&["token", "player", "--name=ada", "--dir=lab"]);
    for guarded in ["keys", "lab/authority", "lab/world", "lab/agent", "lab/operator", "lab/ada"] {
        assert_eq!(fs::read_to_string(folder.path(guarded).join(".gitignore")).unwrap(), "*\n");
    }
    assert!(!folder.path("lab/.gitignore").exists());
}
