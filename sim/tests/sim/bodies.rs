//! Bodies and renderers: performances, drivers that fail, attempts, percepts and swaps.

use std::sync::Arc;

use troupe_model::protocol::{BridgeToDirector, LinkId};
use troupe_model::render::{
    BridgeToRenderer as Shown, Entity, Hello, Perform, Pose, Reading, Report, Request, Warning,
};
use troupe_model::{Change, EngineRequest, Verdict};
use troupe_sim::Party;
use troupe_world::Record;

use crate::harness::{Play, pack, real_time, try_load};

pub const YARD: &str = r#"
    start = "yard"
    engine = { toppled = 1, spot = 2 }
    place.yard.spot = { step.at = [0, 0], pump.at = [8, 0] }
    place.yard.exits.out = "lane"
    place.lane.exits.back = "yard"
    thing.crate.in = "yard"
    stock.response.welcome.when = "false"
    action.crash = { when = "toppled(Crate)", tell = "{Crate} {go} over." }
    body.figure.command.move.attempted = true
    [cast.nan]
    autonomy = "reactive"
    spot = "step"
    voice.blocked = "No way through."
    response.close = { on = "near", when = "Who = ada", say = "Close." }
    response.prodded = { on = "touched", when = "Thing = crate", say = "Ouch." }
    behaviour.count = { do = [{ say = "One." }, { say = "Two." }, { say = "Three." }] }
"#;

pub struct Show {
    pub play: Play,
    director: LinkId,
    number: u32,
}

impl Show {
    pub fn new() -> Self {
        let mut play = Play::with(&pack(YARD), real_time(1), &["ada"]);
        let director = play.sim.direct("dee", "nan");
        Self { play, director, number: 0 }
    }

    /// Links a renderer, and returns it with all that it is sent at first.
    pub fn link(&mut self, hello: Hello) -> (LinkId, Vec<Shown>) {
        let link = self.play.sim.render(Hello { session: "show".into(), ..hello });
        (link, self.shown(link))
    }

    fn watcher(&mut self, performs: &[&str]) -> LinkId {
        self.link(Hello {
            performs: performs.iter().map(|name| (*name).into()).collect(),
            ..Hello::default()
        })
        .0
    }

    fn driver(&mut self) -> LinkId {
        self.link(Hello { performs: vec!["*".into()], drives: vec!["nan".into()], ..Hello::default() }).0
    }

    pub fn engine(&mut self) -> LinkId {
        self.link(Hello { engine: true, ..Hello::default() }).0
    }

    pub fn shown(&mut self, link: LinkId) -> Vec<Shown> {
        self.play.sim.settle();
        self.play.sim.shown(link).into_iter().map(Result::unwrap).collect()
    }

    fn performs(&mut self, link: LinkId) -> Vec<Perform> {
        performs(&self.shown(link))
    }

    pub fn direct(&mut self, text: &str) {
        self.number += 1;
        self.play.sim.direction_request(self.director, self.number.into(), text);
        self.play.sim.settle();
    }

    fn finish(&mut self, driver: LinkId, id: &str, failure: Option<&str>) {
        self.play.sim.report(driver, Report::Finished { id: id.into(), failure: failure.map(String::from) });
        self.play.sim.settle();
    }

    pub fn engine_request(&mut self, engine: LinkId, request: EngineRequest) -> (Option<String>, Vec<Shown>) {
        self.request(engine, Request::EngineRequest(request))
    }

    /// The refusal, if there is one, and all that the renderer is sent.
    pub fn request(&mut self, renderer: LinkId, request: Request) -> (Option<String>, Vec<Shown>) {
        self.number += 1;
        self.play.sim.request(renderer, self.number, request);
        let shown = self.shown(renderer);
        let answers = shown.iter().filter_map(|message| match message {
            Shown::Answer { refusal, .. } => Some(refusal.clone()),
            _ => None,
        });
        let [refusal] = answers.collect::<Vec<_>>().try_into().unwrap();
        (refusal, shown)
    }

    /// All that Nan has said.
    pub fn said(&self) -> String {
        let story = self.play.story();
        let hers = story.iter().filter(|event| event.actor == Some("nan".into()));
        hers.filter_map(|event| event.text.split('"').nth(1)).collect::<Vec<_>>().join(" ")
    }
}

pub fn performs(shown: &[Shown]) -> Vec<Perform> {
    let each = shown.iter().filter_map(|message| match message {
        Shown::Perform(perform) => Some((**perform).clone()),
        _ => None,
    });
    each.collect()
}

pub fn warnings(shown: &[Shown]) -> Vec<&str> {
    let each = shown.iter().filter_map(|message| match message {
        Shown::Warning(warning) => Some(warning.code.as_str()),
        _ => None,
    });
    each.collect()
}

/// The latest word of an entity.
pub fn entity(shown: &[Shown], id: &str) -> Option<Arc<Entity>> {
    let mut all = shown.iter().flat_map(|message| match message {
        Shown::Snapshot { entities, .. } | Shown::Update { entities, .. } => &entities[..],
        _ => &[],
    });
    all.rfind(|entity| &*entity.id == id).cloned()
}

fn names(perform: &Perform) -> Vec<&str> {
    perform.instructions.iter().map(|instruction| &*instruction.name).collect()
}

#[test]
fn each_renderer_gets_the_same_performance_in_what_it_can_do() {
    let mut show = Show::new();
    let links = [&["*"][..], &["speak"], &[]].map(|performs| show.watcher(performs));
    show.direct("mood happy 80");
    show.direct("do count");
    let [all, talker, plain] = links.map(|link| show.performs(link).pop().unwrap());
    assert_eq!((names(&talker), names(&plain)), (vec!["speak"], vec!["text"]));
    assert!(
        [&talker, &plain].iter().all(|other| (&other.id, other.duration_ms) == (&all.id, all.duration_ms))
    );
    let speech = &talker.instructions[0];
    assert_eq!((speech.text.as_str(), speech.mood["happy"], speech.line.len()), ("One.", 80, 12));
    assert_eq!(plain.instructions[0].text, plain.text);

    let (_, late) = show.link(Hello::default());
    assert!(entity(&late, "nan").unwrap().bearing.as_ref().unwrap().face["happy"] > 50);
    assert_eq!(performs(&late).pop().unwrap().id, all.id);
}

#[test]
fn a_character_waits_for_its_driver_and_a_wrong_report_is_only_warned_of() {
    let mut show = Show::new();
    let (driver, watcher) = (show.driver(), show.watcher(&[]));
    show.direct("do count");
    let one = show.performs(driver).pop().unwrap();
    assert!(one.drive && !show.performs(watcher)[0].drive);
    show.finish(watcher, &one.id, None);
    show.play.wait(2);
    assert_eq!((show.said().as_str(), warnings(&show.shown(watcher))), ("One.", vec!["not_driver"]));
    for id in [&one.id, &one.id, "999"] {
        show.finish(driver, id, None);
    }
    assert_eq!(
        (show.said().as_str(), warnings(&show.shown(driver))),
        ("One. Two.", vec!["duplicate", "unknown"])
    );
}

#[test]
fn the_clock_takes_over_from_a_driver_that_hangs() {
    let mut show = Show::new();
    let driver = show.driver();
    show.direct("do count");
    let one = show.performs(driver).pop().unwrap();
    show.play.wait(8);
    assert_eq!(show.said(), "One. Two. Three.");
    assert_eq!(warnings(&show.shown(driver)), ["timeout"]);
    show.play.wait(30);
    show.direct("do count");
    assert!(show.performs(driver).pop().unwrap().drive);
    show.finish(driver, &one.id, None);
    assert_eq!(warnings(&show.shown(driver)), ["late"]);
}

#[test]
fn the_story_goes_on_through_a_swap_and_a_driver_that_dies() {
    let mut show = Show::new();
    let (driver, engine, watcher) = (show.driver(), show.engine(), show.watcher(&["*"]));
    show.direct("do count");
    show.direct("then go pump");
    let swap = Change { bodies: [("nan".into(), "blob".into())].into(), ..Change::default() };
    let (refusal, shown) = show.engine_request(engine, EngineRequest::Change(swap));
    assert_eq!((refusal, &*entity(&shown, "nan").unwrap().bearing.clone().unwrap().shape), (None, "blob"));
    show.play.sim.hang_up(driver);
    let next = show.driver();
    show.play.wait(7);
    show.performs(next)
        .iter()
        .filter(|perform| perform.attempt)
        .for_each(|attempt| show.finish(next, &attempt.id, None));
    // A lost outcome would stop her, and a second one would have her skip or repeat a step.
    assert_eq!(show.said(), "One. Two. Three.");
    let journey = show.performs(watcher).into_iter().find(|perform| &*perform.act == "move").unwrap();
    assert_eq!((names(&journey), show.play.holds("spot(nan, pump)")), (vec!["squash", "hop"], true));
}

#[test]
fn an_attempt_happens_only_when_its_driver_says_so() {
    let mut show = Show::new();
    let driver = show.driver();
    show.direct("go pump");
    let attempt = show.performs(driver).pop().unwrap();
    assert!(attempt.attempt && attempt.instructions.iter().any(|step| &*step.target == "pump"));
    show.finish(driver, &attempt.id, Some("A crate is in the way."));
    assert_eq!((show.said().as_str(), show.play.holds("spot(nan, step)")), ("No way through.", true));

    show.play.wait(8);
    show.play.sim.hang_up(driver);
    let driver = show.driver();
    show.direct("go pump");
    let attempt = show.performs(driver).pop().unwrap();
    show.play.wait(3);
    assert!(show.play.holds("spot(nan, step)"));
    show.finish(driver, &attempt.id, None);
    assert!(show.play.holds("spot(nan, pump)"));
}

impl Show {
    /// Nan is sent to the pump, and her driver is given the attempt.
    fn attempting() -> (Self, LinkId, Perform) {
        let mut show = Self::new();
        let driver = show.driver();
        show.direct("go pump");
        let attempt = show.performs(driver).pop().unwrap();
        assert!(attempt.attempt && attempt.drive);
        (show, driver, attempt)
    }

    /// What the journal holds of her moves: `attempt`, `move`, or the reason for a refusal.
    fn moves(&self) -> Vec<&str> {
        let each = self.play.sim.journal().iter().filter_map(|entry| match &entry.record {
            Record::Event(done) if done.event.is_attempt() => Some("attempt"),
            Record::Event(done) if done.event.act == "move" => Some("move"),
            Record::Refusal { reason, .. } => Some(reason.as_str()),
            _ => None,
        });
        each.collect()
    }
}

#[test]
fn an_attempt_that_is_cut_off_fails_and_is_made_again_with_the_next_driver() {
    for victim in [None, Some(Party::Bridge), Some(Party::World), Some(Party::Host(0))] {
        let (mut show, driver, _) = Show::attempting();
        victim.into_iter().for_each(|party| show.play.sim.restart(party).unwrap());
        show.play.sim.hang_up(driver);
        show.play.wait(20);
        assert_eq!(show.moves(), ["attempt", Verdict::UNCONFIRMED], "{victim:?}");
        assert!(show.play.holds("spot(nan, step)"));

        let hello = Hello { performs: vec!["*".into()], drives: vec!["nan".into()], ..Hello::default() };
        let (driver, shown) = show.link(hello);
        show.finish(driver, &performs(&shown).pop().unwrap().id, None);
        assert_eq!(show.moves()[2..], ["attempt", "move"], "{victim:?}");
        assert!(show.play.holds("spot(nan, pump)"));
    }
}

#[test]
fn a_late_driver_is_given_the_attempt_again_and_the_clock_never_completes_it() {
    let (mut show, driver, first) = Show::attempting();
    let watcher = show.watcher(&["*"]);
    show.play.wait(90);
    assert_eq!(show.moves(), ["attempt", Verdict::UNCONFIRMED].repeat(3));
    assert!(show.shown(watcher).contains(&Shown::Cancel { id: first.id.clone(), reason: "failed" }));
    let heard = show.play.sim.heard(show.director);
    assert!(heard.iter().flatten().any(
        |told| matches!(told, BridgeToDirector::GaveUp { reason, .. } if reason.ends_with(Verdict::UNCONFIRMED))
    ));
    show.finish(driver, &first.id, None);
    assert!(show.play.holds("spot(nan, step)"));
}

#[test]
fn a_driver_that_gives_an_attempt_up_has_not_confirmed_it() {
    let (mut show, driver, attempt) = Show::attempting();
    show.play.sim.report(
        driver,
        Report::Warning(Warning { code: "lost".into(), message: String::new(), id: attempt.id }),
    );
    show.play.wait(8);
    assert_eq!(show.moves(), ["attempt", Verdict::UNCONFIRMED, "attempt"]);
}

#[test]
fn a_character_whose_driver_does_not_come_back_gives_up_and_then_goes_on_without_one() {
    let (mut show, driver, _) = Show::attempting();
    show.direct("then do count");
    show.play.sim.hang_up(driver);
    show.play.wait(40);
    assert_eq!(show.moves(), ["attempt", Verdict::UNCONFIRMED, Verdict::DRIVERLESS]);
    assert_eq!(show.said(), "One. Two. Three.");
    // Nor does a new lease wait for that driver again.
    show.play.sim.restart(Party::Host(0)).unwrap();
    show.direct("go pump");
    assert!(show.play.holds("spot(nan, pump)"));
}

#[test]
fn a_sensor_that_hovers_at_its_threshold_gives_one_percept() {
    let mut show = Show::new();
    let driver = show.driver();
    let hover = |show: &mut Show, distances: &[i64]| {
        for distance in distances {
            let poses = [("nan", 0), ("ada", *distance)].map(|(id, x)| Pose { id: id.into(), at: (x, 0) });
            show.play.sim.report(driver, Report::Sense { poses: poses.into(), readings: Vec::new() });
            show.play.wait(1);
            show.performs(driver).iter().for_each(|perform| show.finish(driver, &perform.id, None));
            show.play.wait(4);
        }
        show.said().matches("Close.").count()
    };
    assert_eq!(hover(&mut show, &[20_000, 9_000]), 0);
    assert_eq!(hover(&mut show, &[7_900, 8_100, 7_900, 11_000, 7_900]), 1);
    assert_eq!(hover(&mut show, &[13_000, 7_900]), 2);

    let contact =
        Reading { character: "nan".into(), sensor: "contact".into(), other: "crate".into(), value: 1000 };
    show.play.sim.report(driver, Report::Sense { poses: Vec::new(), readings: vec![contact] });
    show.play.wait(5);
    assert!(show.said().ends_with("Ouch."), "{}", show.said());
}

#[test]
fn a_mistake_in_a_body_says_what_is_wrong() {
    for (mistake, why) in [
        ("body.figure.perform.wave = { do = \"wave\", at = \"{Nobody}\" }", "Nobody"),
        ("body.figure.face.smug = { happy = 100 }", "smug"),
        ("body.figure.param.bounce = { hapy = 10 }", "hapy"),
        ("body.figure.param.bounce = 1.5", "a whole number, or a table"),
        ("body.figure.percept.near = { sensor = \"distance\", below = 8, until = 3 }", "from 8 to"),
        ("body.figure.percept.near = { sensor = \"distnace\", below = 8 }", "distance"),
        ("thing.ball = { in = \"yard\", colour = \"reddish\" }", "six hex digits"),
        ("thing.ball = { in = \"yard\", picture = \"../ball.png\" }", "ball.png"),
    ] {
        let text = format!("place.yard = {{}}\ncast.nan = {{}}\n{mistake}");
        let error =
            try_load(&[("world.toml", text)], &[]).err().map(|error| error.to_string()).unwrap_or_default();
        assert!(
            error.contains("world.toml:3")
                && error.lines().any(|line| line.contains(why) && !line.contains(mistake)),
            "{mistake}: {error}"
        );
    }
}
