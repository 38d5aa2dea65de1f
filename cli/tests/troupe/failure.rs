//! `kill -9`, of each service and of their supervisor.

use std::collections::BTreeMap;

use nix::sys::signal::Signal;

use crate::harness::{Event, Folder, Telnet, Troupe, is_alive, signal, until};

/// Enough lines that the kill lands among them.
const CHATTER: usize = 150;

/// Each line of speech that `onlooker` read must be stored at least as often, and in that order.
fn check_durable(onlooker: &Telnet, story: &[Event]) {
    let (text, mut stored) = (onlooker.text(), story.iter());
    let speech: Vec<&str> =
        text.lines().filter(|line| line.contains(" says, \"") && line.ends_with('"')).collect();
    assert!(!speech.is_empty(), "nothing was overheard:\n{text}");
    for line in speech {
        assert!(stored.any(|event| event.text == line), "Durable: {line:?} was shown and is not stored");
    }
}

#[test]
fn durable_and_once_whichever_service_is_killed() {
    let folder = Folder::new();
    let mut troupe = Troupe::start(&folder);
    let mut onlookers = Vec::new();
    for (index, service) in ["world", "bridge", "agent"].into_iter().enumerate() {
        let (mut bo, mut ada) = (troupe.join("Bo"), troupe.join("Ada"));
        ada.borrow_the_map();
        let chatter: String = (0..CHATTER).map(|n| format!("say {service} {n}\r\n")).collect();
        ada.send_bytes(chatter.as_bytes());
        bo.expect(&format!("{service} 10"));

        let (before, victim) = (troupe.roster.clone(), troupe.roster.children()[index]);
        signal(victim, Signal::SIGKILL);
        troupe.await_replacement(victim);
        let mut after = troupe.roster.clone();
        let survivors = before.children().into_iter().filter(|pid| after.children().contains(pid));
        assert_eq!(survivors.count(), 2, "only the {service} should be new: {after:?}");
        after.pids = before.pids.clone();
        assert_eq!(after, before, "the {service} moved");

        if service == "world" {
            bo.drain();
            ada = troupe.join("Ada");
        } else {
            bo.expect(&format!("{service} {}", CHATTER - 1));
            bo.ask("quit", "Goodbye.");
        }
        ada.borrow_the_map();
        onlookers.push(bo);
    }
    troupe.process.stop_with(Signal::SIGTERM);

    let story = folder.export();
    onlookers.iter().for_each(|onlooker| check_durable(onlooker, &story));
    let mut times = BTreeMap::new();
    for event in story.iter().filter(|event| event.is_by("ada") && event.act == "say") {
        *times.entry(&event.text).or_insert(0) += 1;
    }
    assert!(times.values().all(|times| *times == 1), "Once: {times:?}");
    let handed = story.iter().filter(|event| event.is_by("harker") && event.act == "give");
    assert_eq!(handed.count(), 6, "Once: Harker was asked for the map six times");
}

#[test]
fn resumable_a_request_made_while_a_service_is_down_is_answered_once() {
    let folder = Folder::new();
    let mut troupe = Troupe::start(&folder);
    let mut ada = troupe.join("Ada");
    for index in [1, 2] {
        // Frozen first, so that it dies with the request certainly unanswered.
        let victim = troupe.roster.children()[index];
        signal(victim, Signal::SIGSTOP);
        ada.send("ask harker for map");
        let asked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| ada.expect("You ask Harker")));
        signal(victim, Signal::SIGKILL);
        asked.unwrap();
        troupe.await_replacement(victim);
        ada.expect("Harker gives you");
        ada.ask("give map to harker", "You give Harker");
    }
    assert_eq!(folder.export().iter().filter(|event| event.act == "give").count(), 4);
}

#[test]
fn no_child_outlives_a_supervisor_that_is_killed() {
    let folder = Folder::new();
    let mut troupe = Troupe::start(&folder);
    let mut ada = troupe.join("Ada");
    ada.borrow_the_map();
    assert!(troupe.roster.children().into_iter().all(is_alive));
    troupe.process.kill();
    until("the children to exit", || (!troupe.roster.children().into_iter().any(is_alive)).then_some(()));
    Troupe::start(&folder).join("Ada").borrow_the_map();
}
