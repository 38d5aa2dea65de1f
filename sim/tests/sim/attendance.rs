//! Time is fair: deadlines stop while a character has no host or bridge, and the rest of the story goes on.

use troupe_authoring::{LoadedPack, Request, load};
use troupe_logic::Name;
use troupe_mind::faculty::{self, Faculty};
use troupe_mind::{Agenda, Context, Persona};
use troupe_model::Attendance;
use troupe_sim::Party;
use troupe_world::Entry;

use crate::harness::{Play, deeds, pack, real_time};

#[derive(Debug, Clone, Copy)]
enum Outage {
    /// The only host is killed, and started again afterwards.
    HostKilled,
    /// The world is killed, and comes back before its host does.
    WorldKilled,
    BridgeFrozen,
    /// One of two hosts stops answering, and the other plays on.
    HostFrozen(usize),
}

use Outage::*;

const OUTAGES: [Outage; 5] = [HostKilled, WorldKilled, BridgeFrozen, HostFrozen(0), HostFrozen(1)];

impl Outage {
    fn play(self, world: &LoadedPack, seed: u64, players: &[&'static str]) -> Play {
        let mut options = real_time(seed);
        options.world.hosts = if matches!(self, HostFrozen(_)) { 2 } else { 1 };
        Play::with(world, options, players)
    }

    fn begin(self, play: &mut Play) {
        match self {
            HostKilled => play.sim.restart(Party::Host(0)).unwrap(),
            WorldKilled => play.sim.restart(Party::World).unwrap(),
            BridgeFrozen | HostFrozen(_) => {}
        }
        freeze(
            play,
            Some(match self {
                HostKilled | WorldKilled => Party::Host(0),
                BridgeFrozen => Party::Bridge,
                HostFrozen(host) => Party::Host(host),
            }),
        );
    }

    fn last(self, play: &mut Play, ticks: u64) {
        self.begin(play);
        play.wait(ticks);
        freeze(play, None);
    }
}

fn freeze(play: &mut Play, party: Option<Party>) {
    play.sim.freeze(party);
    play.sim.settle();
}

fn tick_of(play: &Play, act: &str) -> Option<u64> {
    play.story().iter().find(|event| event.act == act).map(|event| event.tick.0)
}

/// Plays until the act is committed, and no further, so that nobody has heard of it yet.
#[track_caller]
fn until(play: &mut Play, act: &str) {
    let limit = play.now() + 300;
    let is_done = |play: &Play| {
        play.sim
            .journal()
            .iter()
            .rev()
            .take(16)
            .filter_map(Entry::event_record)
            .any(|done| done.event.act == act)
    };
    while !is_done(play) {
        assert!(play.now() < limit, "no {act}");
        if ![Party::Host(0), Party::Bridge, Party::World].map(|party| play.sim.run(party)).contains(&true)
            && !play.sim.step()
        {
            play.sim.pass_time();
        }
    }
}

/// Each change in attendance, as its tick, its act and its arguments.
fn attendance(play: &Play) -> Vec<String> {
    let events = play.sim.journal().iter().filter_map(Entry::event_record).map(|done| &done.event);
    let changes = events.filter(|event| Attendance::of(event).is_some());
    changes.map(|event| format!("{} {}({})", event.tick, event.act, event.ids().join(", "))).collect()
}

#[test]
fn jack_answers_steves_proposal_when_he_is_back_and_both_get_their_goals() {
    let roommates = load(&Request::of("roommates")).unwrap();
    // The longer outlasts the world's own deadline on the offer.
    for (after, ticks) in [("propose", 40), ("propose", 150), ("revising", 40), ("accept", 150)] {
        for outage in OUTAGES {
            let mut play = outage.play(&roommates, 1, &[]);
            until(&mut play, after);
            outage.last(&mut play, ticks);
            play.wait(80);
            let story = play.story();
            assert_eq!(
                [
                    deeds(&story, "jack", &["accept", "forget", "drive", "buy"]),
                    deeds(&story, "steve", &["propose", "forget", "drive", "surf"])
                ],
                [
                    ["accept(steve, nothing)", "drive(mart, steve)", "buy()"],
                    ["propose(jack)", "drive(beach)", "surf()"]
                ],
                "{outage:?} for {ticks} ticks after {after}"
            );
        }
    }
}

#[test]
fn a_lesson_and_a_claim_to_a_job_are_taken_up_where_they_were() {
    let room = pack(
        r#"
        place.room = {}
        class = { bin.is = ["fixture", "container"], sock = {} }
        thing = { box = { is = "bin", in = "room" }, sock = { is = "sock", in = "room" } }
        stock.voice.idle = []
        cast.pip.role = "trainee"
        cast.ann.role = "cleaner"
        cast.ann.status = 1
        [cast.ann.duty.stray]
        role = "cleaner"
        theory = "stray(X) :- in(X, room), type(X, sock)."
        do = ["take {Thing}", "put {Thing} in box"]
        "#,
    );
    for (after, ticks) in [("teach", 130), ("explain", 130), ("conclude", 130), ("claim", 310)] {
        for outage in OUTAGES {
            let mut play = outage.play(&room, 1, &[]);
            until(&mut play, after);
            outage.last(&mut play, ticks);
            play.wait(90);
            let events = play.sim.journal().iter().filter_map(Entry::event_record);
            let mut acts: Vec<&str> = events.map(|done| done.event.act.as_str()).collect();
            acts.retain(|act| {
                ["teach", "break_off", "learn", "put"].contains(act) || act.ends_with("_lapses")
            });
            assert_eq!(acts, ["teach", "learn", "put"], "{outage:?} after {after}");
        }
    }
}

/// Nan and Ode do nothing unless they are asked. Nan waits for Ode in two ways.
const PAIR: &str = r#"
    place.hall = {}
    stock = { autonomy = "reactive", response.welcome.when = "false" }
    action.ping = { typed = "ping {Whom:character}", tell = "Ping." }
    action.pong = { typed = "pong", tell = "Pong." }
    action.rejoice = { typed = "rejoice", tell = "Good." }
    action.despair = { typed = "despair", tell = "Too late." }
    cast.ode.response.pong = { on = "ping {Me}", when = "not holds(Me, gag)", rest = 0, do = "pong" }
    thing.gag.in = "hall"
    [cast.nan.behaviour]
    slowly = { do = ["nod", { pause = 8 }, "rejoice"] }
    sulking.do = "despair"
    asking = { do = ["ping {Who}", { await = "pong", within = 10, then = "rejoice", else = "despair" }] }
    [cast.nan.interaction.meeting]
    within = 20
    late = "late"
    state.call = { do = "ping {Who}", until = { on = "pong", to = "met" }, within = 10, late = "late" }
    state.met.do = "rejoice"
    state.late.do = "despair"
"#;

fn direct(play: &mut Play, directions: &[&str]) {
    let director = play.sim.direct("dee", "nan");
    play.sim.settle();
    for (number, direction) in (1..).zip(directions) {
        play.sim.direction_request(director, number, direction);
    }
}

#[test]
fn a_wait_for_an_answer_and_an_interaction_outlast_either_partys_absence() {
    for task in ["do asking with ode", "do meeting with ode"] {
        for outage in OUTAGES {
            let mut play = outage.play(&pack(PAIR), 1, &[]);
            direct(&mut play, &[task]);
            until(&mut play, "ping");
            outage.last(&mut play, 100);
            play.wait(20);
            assert_eq!(
                deeds(&play.story(), "nan", &["rejoice", "despair"]),
                ["rejoice()"],
                "{task}, {outage:?}"
            );
        }
    }
}

#[test]
fn a_player_is_answered_and_a_task_is_done_long_after_they_would_have_lapsed() {
    for outage in [HostKilled, BridgeFrozen, HostFrozen(0), HostFrozen(1)] {
        let mut play = outage.play(&pack(PAIR), 1, &["ada"]);
        direct(&mut play, &["do slowly for 15", "then do sulking"]);
        until(&mut play, "nod");
        outage.begin(&mut play);
        play.reply("ping ode");
        play.wait(100);
        freeze(&mut play, None);
        play.wait(40);
        let story = play.story();
        assert_eq!(deeds(&story, "ode", &["pong"]), ["pong()"], "{outage:?}");
        let done = deeds(&story, "nan", &["rejoice", "despair"]);
        assert!(
            done.starts_with(&["rejoice()".into()]) && done.contains(&"despair()".into()),
            "{outage:?}: {done:?}"
        );
    }
}

/// Nan waits for an answer that Ode does not give, and he is absent for a part of that wait.
fn gives_up_after(absence: u64, checkpoint_ticks: u64, is_reloaded: bool) -> u64 {
    let mut options = real_time(1);
    (options.world.hosts, options.host.checkpoint_ticks) = (2, Some(checkpoint_ticks));
    let mut play =
        Play::with(&pack(&PAIR.replace(r#"thing.gag.in = "hall""#, r#"thing.gag.in = "ode""#)), options, &[]);
    let odes = usize::from(play.sim.host(0).mind("ode").is_none());
    direct(&mut play, &["do meeting with ode"]);
    play.wait(4);
    freeze(&mut play, Some(Party::Host(odes)));
    play.wait(absence.min(50));
    if absence <= 50 {
        freeze(&mut play, None);
    }
    play.wait(3);
    if is_reloaded {
        play.sim.restart(Party::Host(1 - odes)).unwrap();
    }
    play.wait(absence.saturating_sub(50) + 20);
    tick_of(&play, "despair").unwrap()
}

#[test]
fn a_deadline_moves_by_the_absence_up_to_a_limit_whichever_checkpoint_the_mind_comes_from() {
    let usual = gives_up_after(0, 10, false);
    for (checkpoint_ticks, is_reloaded) in [(10, false), (1, true), (25, true), (10_000, true)] {
        assert_eq!(gives_up_after(50, checkpoint_ticks, is_reloaded), usual + 50, "{checkpoint_ticks}");
    }
    assert_eq!(gives_up_after(700, 10, false), usual + Attendance::MAX_WAIT_TICKS);
}

const FUSES: &str = r#"
    place.hall = {}
    stock.autonomy = "reactive"
    cast = { nan.facts = "owes(ode)", ode = {} }
    action.default = { when = "owes(Who, Whom)", after = 20, tell = "{Who} defaults." }
    action.dusk = { when = "in(hall, _) ; true", after = 20, tell = "Dusk." }
    action.chime = { when = "owes(Who, _)", after = 20, every = 1000, tell = "A chime." }
"#;

#[test]
fn the_world_journals_an_absence_outside_the_story_and_stops_only_the_timers_about_it() {
    let mut play = HostKilled.play(&pack(FUSES), 1, &[]);
    play.wait(5);
    HostKilled.last(&mut play, 30);
    play.wait(30);
    assert_eq!(attendance(&play), ["5 absent(5, nan, ode)", "35 returned(nan, ode)"]);
    let told: Vec<_> = play.story().iter().map(|event| format!("{} {}", event.tick, event.act)).collect();
    assert_eq!(told, ["20 chime", "20 dusk", "50 default"]);
}

#[test]
fn absences_that_overlap_stop_a_timer_once_and_none_stops_it_past_the_limit() {
    let mut play = HostFrozen(0).play(&pack(FUSES), 1, &[]);
    play.wait(5);
    for host in [0, 1] {
        freeze(&mut play, Some(Party::Host(host)));
        play.wait(30);
    }
    freeze(&mut play, None);
    play.wait(30);
    assert_eq!(tick_of(&play, "default"), Some(80), "{:?}", attendance(&play));

    let mut play = HostKilled.play(&pack(FUSES), 1, &[]);
    play.wait(5);
    HostKilled.last(&mut play, 700);
    play.wait(1);
    assert_eq!(
        attendance(&play),
        ["5 absent(5, nan, ode)", "605 overdue(nan, ode)", "705 returned(nan, ode)"]
    );
    assert_eq!(tick_of(&play, "default"), Some(620));
}

/// Panics whenever Nan thinks.
struct Brittle;

impl Faculty for Brittle {
    fn name(&self) -> Name {
        "brittle".into()
    }

    fn period(&self, _: &Persona) -> u32 {
        1
    }

    fn propose(&self, cx: &Context<'_>, _: &mut Agenda<'_>) {
        assert!(cx.me != "nan", "snapped");
    }
}

#[test]
fn a_parked_character_is_absent_and_a_hand_over_is_no_absence() {
    let mut options = real_time(1);
    options.host.faculties =
        std::sync::Arc::new(|| faculty::standard().into_iter().chain([Box::new(Brittle) as _]).collect());
    let mut play = Play::with(&pack(FUSES), options, &[]);
    play.wait(30);
    assert_eq!((attendance(&play), tick_of(&play, "default")), (vec!["0 absent(0, nan)".into()], None));

    let mut play = Play::with(&pack(FUSES), real_time(1), &[]);
    play.wait(3);
    play.sim.add_host();
    play.wait(10);
    assert_eq!((play.sim.host(1).minds(), attendance(&play)), (1, Vec::new()));
}

#[test]
fn a_command_that_was_lost_with_its_host_is_not_taken_for_the_next_hosts() {
    let mut options = real_time(1);
    options.host.checkpoint_ticks = Some(1);
    let world = pack(&PAIR.replace("cast.ode.response.pong", "cast.ode = {}\nresponse.pong"));
    let mut play = Play::with(&world, options, &["ada"]);
    // Nan is saved with an answer under way, which never reaches the world.
    BridgeFrozen.begin(&mut play);
    play.reply("ping nan");
    play.wait(2);
    play.sim.restart(Party::Bridge).unwrap();
    HostKilled.begin(&mut play);
    // Her next host gives that number to a task, and dies before it has saved her.
    direct(&mut play, &["do sulking"]);
    play.sim.settle();
    freeze(&mut play, None);
    HostKilled.last(&mut play, 0);
    play.wait(20);
    assert_eq!(deeds(&play.story(), "nan", &["despair", "pong"]), ["despair()", "pong()"]);
}
