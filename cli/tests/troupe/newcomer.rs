//! A first visit to the pyramid, over telnet, with three processes.

use std::collections::BTreeSet;

use crate::harness::{Event, Folder, Telnet, Troupe, Voice, assert_has, until};

/// A hint may be an act, so this asks until one is spoken.
fn spoken_hint(folder: &Folder, player: &mut Telnet) -> Event {
    let hints = || folder.export().into_iter().filter(|event| event.source == "hint").collect::<Vec<_>>();
    for _ in 0..6 {
        let before = hints().len();
        player.ask("hint", "You ask");
        let hint = until("a hint", || hints().into_iter().nth(before));
        if hint.act == "say" {
            return hint;
        }
    }
    panic!("no hint was spoken: {:?}", hints());
}

#[test]
fn two_players_open_the_wall_with_harkers_help() {
    let folder = Folder::new();
    let troupe = Troupe::start(&folder);
    let processes: BTreeSet<u32> =
        troupe.roster.children().into_iter().chain([troupe.process.pid()]).collect();
    assert_eq!(processes.len(), 4, "{:?}", troupe.roster);

    let (mut bo, mut ada) = (troupe.join("Bo"), troupe.join("Ada"));
    ada.ask("wave", "You wave.");
    assert_has(&ada.ask("look", "west"), "Harker");
    ada.borrow_the_map();

    let hint = spoken_hint(&folder, &mut ada);
    let (voice, anxious) = (Voice::of("harker"), ["any", "uneasy", "afraid", "terrified"]);
    assert!(["fact", "opinion"].iter().any(|class| voice.has(class, &anxious, &hint.text)), "{hint:?}");
    assert!(hint.is_by("harker") && hint.mood["fear"] > 40, "{hint:?}");

    ada.ask("push eye", "You push");
    ada.ask("south", "solid stone");
    ada.ask("push eye", "the wall opens");
    ada.ask("south", "sarcophagus");
    assert_has(&ada.text(), &hint.text);

    // Bo only watched, so he has read each event as the journal tells it, in the journal's order.
    let story = folder.export();
    let acts: Vec<&Event> = story
        .iter()
        .filter(|event| event.place == "antechamber")
        .filter(|event| event.is_by("ada") || event.act == "give" || **event == hint)
        .collect();
    acts.iter().for_each(|event| drop(bo.expect(&event.text)));
    let by_ada = acts.iter().filter(|event| event.is_by("ada") && event.act != "hint");
    assert_eq!(
        by_ada.map(|event| event.act.as_str()).collect::<Vec<_>>(),
        ["join", "wave", "ask_for", "give", "push", "push", "go"]
    );
}

#[cfg(unix)]
#[test]
fn a_signal_ends_everything_and_the_same_command_carries_on() {
    use nix::sys::signal::Signal;

    use crate::harness::is_alive;

    let folder = Folder::new();
    let visit = |stop: Signal, play: &dyn Fn(&mut Telnet)| {
        let mut troupe = Troupe::start(&folder);
        let mut ada = troupe.join("Ada");
        play(&mut ada);
        troupe.process.stop_with(stop);
        assert!(!troupe.roster.children().into_iter().any(is_alive), "a child outlived {stop}");
        ada.expect("the world is stopping");
        folder.export()
    };
    let first = visit(Signal::SIGINT, &|ada| {
        ada.ask("ask harker for map", "Harker gives you");
        ada.ask("push eye", "You push");
        ada.ask("west", "You go west.");
        ada.expect("Harker arrives");
    });
    let second = visit(Signal::SIGTERM, &|ada| {
        ada.ask("east", "You go east.");
        ada.expect("Harker arrives");
        ada.ask("give map to harker", "You give Harker");
        ada.ask("push eye", "the wall opens");
        ada.borrow_the_map();
    });
    assert_eq!(second[..first.len()], first);
}

#[test]
fn piped_input_waits_for_the_answer_to_its_last_line() {
    let folder = Folder::new();
    let mut pyramid = folder.spawn(&["run", "pyramid", "--data", "data"]);
    pyramid.type_line("hint");
    assert_eq!(pyramid.finish(), Some(0));
    let story = folder.export();
    let hint = story.iter().find(|event| event.source == "hint").expect("no hint was given");
    assert_has(&pyramid.stdout(), hint.text.get(..12).unwrap());

    let folder = Folder::new();
    let slow = "place.hall = {}
        cast.nan.response.slow = { hears = 'ready', do = [{ pause = 7 }, { say = 'At last.' }] }";
    folder.write("slow.toml", slow);
    let mut hall = folder.spawn(&["run", "slow.toml"]);
    hall.type_line("say ready");
    hall.type_line("inventory");
    assert_eq!(hall.finish(), Some(0));
    assert_has(&hall.stdout(), "At last.");
}
