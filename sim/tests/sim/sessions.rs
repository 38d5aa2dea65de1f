//! A renderer's session in the bridge's core: numbered requests, seats, taken characters and inquiries.

use troupe_model::operator::Intervention;
use troupe_model::portrait::Inquiry;
use troupe_model::protocol::{CloseReason, LinkId};
use troupe_model::render::{BridgeToRenderer as Shown, Hello, Request, Viewpoint};
use troupe_model::{Autonomy, Secret};
use troupe_sim::Party;

use crate::bodies::{Show, entity, warnings};

fn join(player: &str) -> Request {
    Request::Join { player: player.into(), secret: None }
}

fn line(player: &str, text: &str) -> Request {
    Request::Line { player: player.into(), text: text.into() }
}

fn take(character: &str) -> Request {
    Request::Take { character: character.into(), autonomy: Some(Autonomy::Puppet) }
}

fn direct(text: &str) -> Request {
    Request::Direct { character: "nan".into(), text: text.into() }
}

fn inspect() -> Request {
    Request::Inspect(Inquiry::of("nan"))
}

/// Sends the requests in one batch, numbered from 1.
fn send_all(show: &mut Show, renderer: LinkId, requests: impl IntoIterator<Item = Request>) -> Vec<Shown> {
    for (number, request) in (1..).zip(requests) {
        show.play.sim.request(renderer, number, request);
    }
    show.shown(renderer)
}

/// Each answer's number and refusal, in the order sent. An accepted request's refusal is empty.
fn answers(shown: &[Shown]) -> Vec<(u32, &str)> {
    let each = shown.iter().filter_map(|message| match message {
        Shown::Answer { number, refusal } => Some((*number, refusal.as_deref().unwrap_or_default())),
        _ => None,
    });
    each.collect()
}

fn told(shown: &[Shown], whom: &str) -> String {
    let each = shown.iter().filter_map(|message| match message {
        Shown::Told { player, text } if player == whom => Some(&**text),
        _ => None,
    });
    each.collect()
}

#[test]
fn a_request_whose_number_has_not_risen_is_not_done() {
    let mut show = Show::new();
    let (renderer, _) = show.link(Hello::default());
    for (number, request) in [
        (5, join("Bo")),
        (6, line("bo", "say One")),
        (6, line("bo", "say Two")),
        (2, line("bo", "say Three")),
    ] {
        show.play.sim.request(renderer, number, request);
    }
    let shown = show.shown(renderer);
    assert_eq!((answers(&shown), warnings(&shown)), (vec![(5, ""), (6, "")], vec!["duplicate"; 2]));
    let heard = show.play.wait(0);
    assert!(heard.contains("One") && !heard.contains("Two") && !heard.contains("Three"), "{heard}");
}

#[test]
fn requests_that_come_before_the_welcome_are_answered_after_it() {
    let mut show = Show::new();
    let renderer = show.play.sim.render(Hello::default());
    let shown = send_all(&mut show, renderer, [line("bo", "look"), join("Bo")]);
    assert!(matches!(shown[0], Shown::Welcome { .. }));
    assert_eq!(answers(&shown), [(1, "No player \"bo\" is seated here. Join first."), (2, "")]);
}

#[test]
fn a_player_who_leaves_has_her_lines_answered_first() {
    let mut show = Show::new();
    let (renderer, _) = show.link(Hello::default());
    let leave = Request::Leave { player: "BO".into() };
    let requests = [join("Bo"), line("bo", "say Bye"), line("bo", "take unicorn"), leave, line("bo", "look")];
    let shown = send_all(&mut show, renderer, requests);
    let [(4, ""), (5, unseated), (1, ""), (2, ""), (3, refusal)] = answers(&shown)[..] else {
        panic!("{:?}", answers(&shown))
    };
    assert!(unseated.ends_with("Join first.") && !refusal.is_empty());
    assert!(told(&shown, "bo").ends_with(refusal));
    assert!(show.play.wait(0).contains("Bye") && !show.play.holds("in(bo, yard)"));
}

#[test]
fn only_an_engine_seats_several_and_they_leave_with_it() {
    let mut show = Show::new();
    let ((renderer, _), engine) = (show.link(Hello::default()), show.engine());
    let shown = send_all(&mut show, renderer, [join("Bo"), join("bo"), join("Cy")]);
    let only_an_engine = "Only an engine may seat more than one player.";
    assert_eq!(answers(&shown), [(2, "That player is seated already."), (3, only_an_engine), (1, "")]);

    let shown = send_all(&mut show, engine, [join("Cy"), join("Di"), Request::View(Viewpoint::Player)]);
    let several = "A player's view is of one player, and several are seated.";
    assert_eq!(answers(&shown), [(3, several), (1, ""), (2, "")]);
    let present = |show: &Show| ["bo", "cy", "di"].map(|id| show.play.holds(&format!("in({id}, yard)")));
    assert_eq!(present(&show), [true; 3]);
    show.play.sim.hang_up(engine);
    show.play.sim.settle();
    assert_eq!(present(&show), [true, false, false]);
}

#[test]
fn a_refused_name_refuses_the_lines_behind_it_and_shows_nothing_of_its_owner() {
    let mut show = Show::new();
    let (renderer, _) = show.link(Hello { viewpoint: Viewpoint::Player, ..Hello::default() });
    let shown = send_all(&mut show, renderer, [join("Ada"), line("ada", "look")]);
    let [(1, first), (2, second)] = answers(&shown)[..] else { panic!("{shown:?}") };
    assert!(first.starts_with("Somebody is playing as \"Ada\"") && first == second);
    assert_eq!(entity(&shown, "yard"), None);

    show.play.sim.request(renderer, 3, join("Bo"));
    assert!(entity(&show.shown(renderer), "yard").is_some());
}

#[test]
fn a_seat_that_is_taken_away_ends_alone() {
    let mut show = Show::new();
    let (engine, (other, _)) = (show.engine(), show.link(Hello::default()));
    let with_secret = || Request::Join { player: "Bo".into(), secret: Some(Secret("hush".into())) };
    for request in [with_secret(), join("Cy"), join("Di")] {
        assert_eq!(show.request(engine, request).0, None);
    }
    assert_eq!(show.request(other, with_secret()).0, None);
    assert!(told(&show.shown(engine), "bo").ends_with("You have joined from somewhere else."));
    show.play.sim.intervene(Intervention::Kick("cy".into())).unwrap();
    assert!(told(&show.shown(engine), "cy").contains("operator"));
    let is_seated = ["bo", "cy", "di"].map(|player| show.request(engine, line(player, "look")).0.is_none());
    assert_eq!(is_seated, [false, false, true]);
}

#[test]
fn a_seat_takes_only_so_many_unanswered_lines() {
    let mut show = Show::new();
    let (renderer, _) = show.link(Hello::default());
    let shown =
        send_all(&mut show, renderer, std::iter::once(join("Bo")).chain(vec![line("bo", "look"); 128]));
    assert_eq!(answers(&shown)[..2], [(129, "Too many lines are waiting."), (1, "")]);
    assert_eq!(answers(&shown).len(), 129);
}

#[test]
fn a_taken_character_is_held_and_directed_until_it_is_released() {
    let mut show = Show::new();
    let (renderer, _) = show.link(Hello { session: "show".into(), ..Hello::default() });
    assert_eq!(show.request(renderer, direct("do count")).0.unwrap(), "Take \"nan\" first.");
    assert!(show.request(renderer, take("nam")).0.unwrap().starts_with("No character is named \"nam\"."));
    let autonomy = |shown: &[Shown]| {
        shown.iter().rev().find_map(|message| match message {
            Shown::Offers { offers, .. } => Some(offers.autonomy),
            _ => None,
        })
    };
    let (refusal, shown) = show.request(renderer, take("Nan"));
    assert_eq!((refusal, autonomy(&shown)), (None, Some(Autonomy::Puppet)));

    show.play.sim.request(renderer, 10, direct("do count"));
    show.play.sim.request(renderer, 11, Request::Release { character: "nan".into() });
    show.play.sim.request(renderer, 12, direct("go pump"));
    assert_eq!(answers(&show.shown(renderer)), [(11, ""), (12, "Take \"nan\" first."), (10, "")]);
    show.play.wait(10);
    assert_eq!(show.said(), "One. Two. Three.");

    show.play.sim.request(renderer, 13, Request::Take { character: "nan".into(), autonomy: None });
    assert_eq!(autonomy(&show.shown(renderer)), Some(Autonomy::Reactive));
}

#[test]
fn a_players_view_releases_its_characters_and_can_take_or_inspect_none() {
    let mut show = Show::new();
    let (renderer, _) = show.link(Hello::default());
    let requests =
        [take("nan"), Request::View(Viewpoint::Player), direct("do count"), take("nan"), inspect()];
    let shown = send_all(&mut show, renderer, requests);
    let cannot = "A player's view cannot direct or inspect. Ask for the whole view first.";
    assert_eq!(answers(&shown), [(1, ""), (2, ""), (3, "Take \"nan\" first."), (4, cannot), (5, cannot)]);
}

#[test]
fn an_inquiry_is_answered_by_its_portrait_or_when_its_time_is_up() {
    let mut show = Show::new();
    let (renderer, _) = show.link(Hello::default());
    show.play.sim.freeze(Some(Party::Host(0)));
    let shown = send_all(&mut show, renderer, vec![inspect(); 9]);
    assert_eq!(answers(&shown), [(9, "Too many inquiries are waiting. Try again.")]);
    show.play.wait(3);
    let late = "The mind has not answered in time. Try again.";
    assert_eq!(answers(&show.shown(renderer)), (1..=8).map(|number| (number, late)).collect::<Vec<_>>());

    show.play.sim.freeze(None);
    show.play.sim.request(renderer, 10, inspect());
    let shown = show.shown(renderer);
    assert_eq!(answers(&shown), [(10, "")]);
    assert!(shown.iter().any(
        |message| matches!(message, Shown::Inspected { number: 10, portrait } if portrait.name == "Nan")
    ));
}

#[test]
fn a_renderer_is_closed_when_the_world_goes_and_can_seat_its_player_again() {
    let mut show = Show::new();
    let (first, _) = show.link(Hello::default());
    assert_eq!(show.request(first, join("Bo")).0, None);
    show.play.sim.restart(Party::World).unwrap();
    show.play.sim.settle();
    assert!(matches!(show.play.sim.shown(first).last(), Some(Err(CloseReason::Away(_)))));
    let (second, _) = show.link(Hello::default());
    assert_eq!(show.request(second, join("Bo")).0, None);
}
