//! `troupe direct`, against the real services.

use crate::harness::{Folder, Process, Troupe, assert_has, parse_story};

const PUPPETS: [&str; 3] = ["playground", "--set=tory.autonomy=puppet", "--set=scout.autonomy=puppet"];

fn playground(folder: &Folder) -> Troupe {
    Troupe::start_as(folder, folder.command(Troupe::ARGS).args(PUPPETS).arg("--tick-ms=200"))
}

fn chair(folder: &Folder, troupe: &Troupe, character: &str) -> Process {
    folder.spawn(&["direct", character, "--bridge", &troupe.roster.bridge])
}

#[test]
fn two_directors_take_two_puppets_through_an_invitation() {
    let folder = Folder::new();
    let troupe = playground(&folder);
    let [mut tory, mut scout] = ["tory", "Scout"].map(|name| chair(&folder, &troupe, name));
    scout.expect("Mood: friendly 30, happy 30, peppy 40");
    tory.type_line("# A comment is no refusal.\nmood happy -40\ndo invite");
    tory.expect("happy -40");
    scout.expect("[2] do accept");
    scout.type_line("2");
    tory.expect("Scout nods to Tory.");
    assert_eq!([tory.finish(), scout.finish()], [Some(0); 2]);
    let story = folder.export();
    assert!(
        story.len() > 1 && story.iter().all(|event| event.actor.is_none() || event.source == "direction")
    );
}

#[test]
fn what_cannot_be_directed_is_answered_with_what_can() {
    let folder = Folder::new();
    let troupe = playground(&folder);
    let refusal = folder.refusal(2, &["direct", "troy", "--bridge", &troupe.roster.bridge]);
    assert_has(&refusal, "Did you mean tory? The choices are scout and tory.");
    let mut tory = chair(&folder, &troupe, "tory");
    tory.type_line("do juggle\ngo moon\nmood happy 200\n99\ndo accept");
    assert_eq!(tory.finish(), Some(1));
    for told in
        ["play_alone", "far_hill", "from -100 to 100", "No offer has that number", "Nobody has invited Tory"]
    {
        assert_has(&tory.stdout(), told);
    }
    assert!(folder.export().is_empty());

    folder.write("script", "1 director troy act curious\n2 director tory do juggle\n3 director tory go moon");
    let report = folder.refusal(2, &["sim", "playground", "--script=script"]);
    ["script:1:12", "scout and tory", "script:2:17", "play_alone", "script:3:17", "far_hill"]
        .iter()
        .for_each(|text| assert_has(&report, text));
}

#[test]
fn replayable_under_direction() {
    let folder = Folder::new();
    folder.write(
        "script",
        "1 director tory act curious\n1 director tory act friendly\n1 director scout act playful",
    );
    for world in [&["playground", "--script=script"][..], &["manor"]] {
        let args = [&["sim", "--seed=5", "--ticks=120", "--format=jsonl"], world].concat();
        let alone = folder.output(&args);
        assert!(parse_story(&alone).iter().filter(|event| event.source == "direction").count() > 10);
        assert_eq!(folder.output(&[&args[..], &["--processes=2"]].concat()), alone);
    }
}

#[cfg(unix)]
#[test]
fn once_for_a_director_whose_services_are_killed() {
    let folder = Folder::new();
    let mut troupe = playground(&folder);
    let mut tory = chair(&folder, &troupe, "tory");
    for (round, victim) in [1, 0, 2].into_iter().enumerate() {
        tory.type_line("then do joke");
        tory.until("the answer", |tory| {
            (tory.stdout().matches("do joke: ok").count() == 2 * round + 1).then_some(())
        });
        let pid = troupe.roster.children()[victim];
        tory.type_line("then do joke");
        crate::harness::signal(pid, nix::sys::signal::Signal::SIGKILL);
        troupe.await_replacement(pid);
        tory.until("the answer", |tory| {
            (tory.stdout().matches("do joke: ok").count() == 2 * round + 2).then_some(())
        });
    }
    tory.type_line("then do stretch");
    let jokes = crate::harness::until("the stretch", || {
        let story = folder.export();
        story.iter().position(|event| event.act == "trick")
    });
    assert_eq!(jokes, 6);
}
