//! What a renderer is given to follow a story by: doors, appearances, the time, interest and history.

use troupe_model::protocol::LinkId;
use troupe_model::render::{BridgeToRenderer as Shown, Hello, Perform, Request, Viewpoint};

use crate::harness::{Play, pack, real_time};

const MILL: &str = r#"
    start = "yard"
    day.length = 300
    place.yard.exits = { in = { to = "mill", door = "gate" }, down = { to = "mill", door = "trap" }, out = "lane" }
    place.mill.exits.out = { to = "yard", door = "gate" }
    place.lane.exits.back = "yard"
    thing = { gate.is = "door", trap = { is = "door", facts = "hidden" }, jug.in = "yard" }
    action.smash = { typed = "smash {Thing}", is = "newsworthy", tell = "{actor} {smash} {Thing}." }
    cast.nan = { autonomy = "puppet", appearance = { age = "elder", hat = "bonnet" } }
"#;

fn mill() -> Play {
    Play::with(&pack(MILL), real_time(1), &["ada"])
}

fn shown(play: &mut Play, link: LinkId) -> Vec<Shown> {
    play.sim.settle();
    play.sim.shown(link).into_iter().map(Result::unwrap).collect()
}

fn history(play: &mut Play, link: LinkId, number: u32) -> Vec<Perform> {
    play.sim.settle();
    play.sim.request(link, number, Request::History);
    let parts = shown(play, link).into_iter().filter_map(|message| match message {
        Shown::History { performs, .. } => Some(performs),
        _ => None,
    });
    parts.flatten().collect()
}

fn headlines(history: &[Perform]) -> Vec<&str> {
    history.iter().map(|past| past.headline.as_str()).filter(|headline| !headline.is_empty()).collect()
}

#[test]
fn a_snapshot_links_each_door_that_is_not_hidden_to_its_exit_and_dresses_people() {
    let mut play = mill();
    let link = play.sim.render(Hello::default());
    let shown = shown(&mut play, link);
    let Shown::Snapshot { entities, .. } = &shown[1] else { panic!("{shown:?}") };
    let entity = |id: &str| entities.iter().find(|entity| entity.id == id).unwrap();
    assert_eq!(entity("yard").doors, [("in".into(), "gate".into())].into());
    assert_eq!(entity("mill").doors, [("out".into(), "gate".into())].into());
    let appearance = &entity("nan").bearing.as_ref().unwrap().appearance;
    assert_eq!(*appearance, [("age".into(), "elder".into()), ("hat".into(), "bonnet".into())].into());
}

#[test]
fn the_clock_runs_forward_through_the_parts_of_a_day_and_a_latecomer_is_told_the_same_time() {
    let mut play = mill();
    let times = |play: &mut Play, link| {
        Vec::from_iter(shown(play, link).into_iter().filter_map(|message| match message {
            Shown::Time(time) => Some((time.day, time.minute.unwrap(), time.part)),
            _ => None,
        }))
    };
    let link = play.sim.render(Hello::default());
    play.wait(320);
    let mut told = times(&mut play, link);
    let since_dawn = |(day, minute, _): &(u32, u16, &str)| (*day, (minute + 18 * 60) % (24 * 60));
    assert!(told.len() > 100 && told.is_sorted_by_key(since_dawn), "{told:?}");

    let late = play.sim.render(Hello::default());
    assert_eq!(times(&mut play, late).last(), told.last());
    told.dedup_by_key(|(_, _, part)| *part);
    let hours = Vec::from_iter(told.iter().map(|&(day, minute, part)| (day, minute / 60, part)));
    assert_eq!(
        hours,
        [(1, 6, "morning"), (1, 12, "afternoon"), (1, 18, "evening"), (1, 22, "night"), (2, 6, "morning")]
    );
}

#[test]
fn a_latecomer_is_told_the_news_however_much_chatter_has_followed() {
    let mut play = mill();
    play.reply("smash jug");
    for _ in 0..300 {
        play.reply("wave to nan");
    }
    let link = play.sim.render(Hello::default());
    let history = history(&mut play, link, 1);
    assert_eq!(headlines(&history), ["Ada smashes the jug."]);
    assert_eq!(
        (history.len(), &history[0].about[..], &history[1].to),
        (101, &["jug".into()][..], &"nan".into())
    );
}

#[test]
fn a_players_history_has_only_what_she_witnessed() {
    let mut play = mill();
    play.reply("smash gate");
    let own = play.sim.render(Hello { viewpoint: Viewpoint::Player, ..Hello::default() });
    play.sim.settle();
    play.sim.request(own, 1, Request::Join { player: "Bo".into(), secret: None });
    play.sim.settle();
    play.reply("smash jug");
    play.sim.request(own, 2, Request::Line { player: "bo".into(), text: "out".into() });
    play.sim.settle();
    play.reply("smash nan");
    assert_eq!(headlines(&history(&mut play, own, 3)), ["Ada smashes the jug."]);
    let whole = play.sim.render(Hello::default());
    assert_eq!(headlines(&history(&mut play, whole, 1)).len(), 3);
}
