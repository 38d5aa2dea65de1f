//! Directions, offers and answers, as a director meets them.

use troupe_authoring::LoadedPack;
use troupe_model::protocol::{BridgeToDirector, CloseReason, LinkId};
use troupe_model::{Offer, Offers, Seed};
use troupe_sim::{Party, Sim, story};

use crate::harness::{Play, any_party, lockstep, pack, real_time};
use crate::improvisation::PLAYGROUND;

const HOUSE: &str = r#"
    start = "hall"
    place.hall = { exits.out = "yard", spot = { door.at = [0, 0], stairs.at = [20, 0] } }
    place.yard = { exits = { in = "hall", on = "lane" }, spot = { step.at = [0, 0], pump.at = [20, 0] } }
    place.lane.exits.back = "yard"
    place.moor = {}
    thread.sweep = { role = "maid", rest = 5, say = "Sweep." }
    stock.response.welcome.when = "false"
    [cast.nan]
    autonomy = "puppet"
    pace = 4
    voice.idle = "Hum."
    manner.loud = { mood.anger = 50, prefers = "noise" }
    manner.quiet = { avoids = "idle", ends = "loud" }
    behaviour.count = { do = [{ say = "One." }, { say = "Two." }, { say = "Three." }, { say = "Four." }] }
    behaviour.shout = { is = "noise", say = "Oi." }
    behaviour.dine = { when = "tick > 1000", else = "{Me} is not hungry.", say = "Yum." }
    behaviour.fly = { when = "in(Me, Here), Here = lane", say = "Whee." }
"#;

struct Chair {
    play: Play,
    link: LinkId,
    number: u64,
    offers: Offers,
    gave_up: Vec<String>,
}

impl Chair {
    fn new(pack: &LoadedPack, character: &str) -> Self {
        let mut play = Play::with(pack, real_time(1), &["ada"]);
        let link = play.sim.direct("dee", character);
        let mut chair = Self { play, link, number: 0, offers: Offers::default(), gave_up: Vec::new() };
        chair.answers();
        chair
    }

    fn answers(&mut self) -> Vec<Option<String>> {
        self.play.sim.settle();
        let answers =
            self.play.sim.heard(self.link).into_iter().filter_map(|message| match message.unwrap() {
                BridgeToDirector::Answer { refusal, .. } => Some(refusal),
                BridgeToDirector::Offers(offers) => (self.offers = *offers, None).1,
                BridgeToDirector::GaveUp { reason, .. } => (self.gave_up.push(reason), None).1,
                _ => None,
            });
        answers.collect()
    }

    /// The refusal, if there is one.
    fn say(&mut self, text: &str) -> Option<String> {
        self.number += 1;
        self.play.sim.direction_request(self.link, self.number, text);
        let [answer] = self.answers().try_into().unwrap();
        answer
    }

    /// Gives directions that must be taken up, and returns the words that Ada hears in the next ticks.
    #[track_caller]
    fn direct(&mut self, texts: &[&str], ticks: u64) -> String {
        texts.iter().for_each(|text| assert_eq!(self.say(text), None, "{text}"));
        let read = self.play.wait(ticks);
        self.answers();
        read.split('"').skip(1).step_by(2).collect::<Vec<_>>().join(" ")
    }
}

fn directions(offers: &[Offer]) -> Vec<&str> {
    offers.iter().map(|offer| offer.direction.as_str()).collect()
}

#[test]
fn a_direction_that_cannot_be_followed_says_why_and_changes_nothing() {
    let mut chair = Chair::new(&pack(HOUSE), "Nan");
    let before = chair.offers.clone();
    for (text, why) in [
        ("do shuot", "Did you mean shout? The choices are accept, "),
        ("act grand", "The choices are loud, quiet, curious, friendly and shy."),
        (
            "go pmup",
            "Did you mean pump? The choices are door, pump, stairs, step, hall, lane, moor and yard.",
        ),
        ("mood hapy 5", "The choices are anger, fear, friendly, happy, hope and peppy."),
        ("mood happy 101", "from -100 to 100"),
        ("norm fear -1", "from 0 to 100"),
        ("mood happy", "`mood DIMENSION VALUE`"),
        ("role king", "The choices are companion, maid, trainee and visitor."),
        ("autonomy some", "puppet, reactive and actor"),
        ("do shout for 0", "from 1 to"),
        ("sing", "`act MANNER`"),
        ("", "`act MANNER`"),
        ("withdraw loud", "Nan is under no such direction"),
        ("do dine", "Nan is not hungry."),
        ("do fly", "because the hall is not lane"),
        ("do greet with the bo", "Nan cannot see bo here. The only choice is ada."),
        ("do greet with nan", "Nan needs somebody else for that."),
        ("go to the", "No spot or place is named \"the\"."),
        ("go moor", "Nan knows no way to moor."),
    ] {
        let refusal = chair.say(text).unwrap_or_default();
        assert!(refusal.contains(why), "{text}: {refusal}");
    }
    assert_eq!((chair.direct(&[], 20), &chair.offers), (String::new(), &before));

    let stranger = chair.play.sim.direct("dee", "nun");
    chair.play.sim.settle();
    let why = "No character is named \"nun\". The only choice is nan.";
    assert_eq!(chair.play.sim.heard(stranger), [Err(CloseReason::Invalid(why.into()))]);
}

#[test]
fn a_new_task_takes_over_unless_it_is_to_wait_its_turn() {
    let mut chair = Chair::new(&pack(HOUSE), "nan");
    assert_eq!(chair.direct(&["do count"], 1), "One. Two.");
    assert_eq!(chair.direct(&["do shout"], 10), "Oi.");
    assert_eq!(chair.gave_up, ["It gave way to \"do shout\"."]);
    assert_eq!(chair.direct(&["do count", "then do shout"], 10), "One. Two. Three. Four. Oi.");
    assert_eq!(chair.direct(&["do count", "withdraw do count"], 10), "One.");
    assert_eq!(chair.direct(&["do shout for 3"], 10), "Oi. Oi. Oi. Oi.");
    assert_eq!(chair.offers.constraints, []);
}

#[test]
fn manners_roles_and_autonomy_hold_for_their_lifetimes() {
    let mut chair = Chair::new(&pack(HOUSE), "nan");
    let only = |words: String, line: &str| {
        assert!(words.len() > line.len() && words.split(' ').all(|said| said == line), "{words}")
    };
    only(chair.direct(&["act loud for 20"], 20), "Oi.");
    assert_eq!(chair.direct(&[], 30), "");
    only(chair.direct(&["autonomy actor"], 30), "Hum.");
    assert_eq!(
        chair.direct(&["act loud", "act quiet"], 30).trim_start_matches("Hum. ").trim_start_matches("Oi."),
        ""
    );
    only(chair.direct(&["role maid for 30"], 29), "Sweep.");
    assert!(chair.play.holds("role(nan, maid)"));
    chair.direct(&[], 2);
    assert!(!chair.play.holds("role(nan, maid)"));
    chair.direct(&["role maid", "withdraw"], 2);
    assert_eq!((chair.direct(&[], 30), chair.play.holds("role(nan, maid)")), (String::new(), false));
}

#[test]
fn a_set_mood_stays_until_its_time_is_up_and_a_norm_is_drifted_to() {
    let mut chair = Chair::new(&pack(HOUSE), "nan");
    let mut after = |texts: &[&str], ticks| (chair.direct(texts, ticks), chair.offers.mood["happy"]).1;
    assert_eq!(after(&["mood happy 80 for 40"], 40), 80);
    assert_eq!(after(&[], 30), 40);
    assert_eq!(after(&["mood happy -60", "withdraw mood happy"], 30), -30);
    assert_eq!(after(&["norm happy 50"], 30), 10);
    assert_eq!(after(&[], 400), 50);
}

#[test]
fn a_destination_may_be_in_a_place_that_it_has_never_seen() {
    let mut chair = Chair::new(&pack(HOUSE), "nan");
    chair.direct(&["go lane", "then go to the pump"], 15);
    assert!(chair.play.holds("in(nan, yard)") && chair.play.holds("spot(nan, pump)"));
    chair.direct(&["go stairs"], 20);
    assert!(chair.play.holds("spot(nan, stairs)") && !chair.play.holds("spot(nan, pump)"));
    assert_eq!(chair.play.story().iter().filter(|event| event.act == "go").count(), 4);
    chair.direct(&["do trudge_to", "go to the pump", "withdraw go to the pump"], 10);
    assert!(chair.play.story().iter().any(|event| event.text.contains("the door")));
}

#[test]
fn one_playing_alone_offers_only_to_stop_until_it_is_invited() {
    let mut chair = Chair::new(&PLAYGROUND, "scout");
    let tory = chair.play.sim.direct("dum", "tory");
    chair.play.sim.direction_request(tory, 1, "autonomy puppet");
    chair.direct(&["autonomy puppet"], 1);
    let offers = chair.offers.clone();
    assert_eq!(
        directions(&offers.deeds),
        ["do flourish", "do hide", "do play_alone", "do greet", "do invite"]
    );
    assert!((2..=4).contains(&offers.remarks.len()) && (2..=6).contains(&offers.destinations.len()));

    chair.direct(&["do play_alone"], 30);
    assert_eq!(directions(&chair.offers.deeds), ["do stop"]);
    assert!(chair.offers.remarks.is_empty() && chair.offers.destinations.is_empty());
    chair.play.reply("invite scout");
    chair.answers();
    assert_eq!(directions(&chair.offers.deeds), ["do decline", "do accept", "do stop"]);
    chair.direct(&["do decline"], 5);
    assert_eq!(directions(&chair.offers.deeds), ["do stop"]);
}

#[test]
fn offers_follow_mood_and_a_director_hears_of_a_journey_that_falls_short() {
    let mut chair = Chair::new(&PLAYGROUND, "tory");
    chair.direct(&["autonomy puppet", "mood peppy 100"], 1);
    let peppy = chair.offers.clone();
    chair.direct(&["mood peppy -100"], 1);
    assert!(
        directions(&chair.offers.deeds).contains(&"do nap") && !directions(&peppy.deeds).contains(&"do nap")
    );
    let near = ["go swings", "go bench", "go seesaw", "go hopscotch", "go gate", "go oak"];
    let is_near = |offers: &Offers| directions(&offers.destinations).iter().all(|spot| near.contains(spot));
    assert!(is_near(&chair.offers) && !is_near(&peppy), "{:?}", chair.offers.destinations);
    chair.direct(&["go far_hill"], 15);
    assert_eq!(chair.gave_up, ["Tory is too tired to get all the way to the far hill."]);
}

#[test]
fn an_interaction_survives_its_partners_leaving() {
    let mut chair = Chair::new(&pack(HOUSE), "nan");
    chair.direct(&["do invite"], 2);
    chair.play.reply("accept");
    chair.direct(&[], 5);
    assert!(chair.play.holds("plays(nan, chat)"));
    chair.play.reply("out");
    chair.direct(&[], 8);
    assert!(!chair.play.holds("plays(nan, chat)") && chair.offers.constraints.is_empty());
    assert_eq!(chair.play.story().last().unwrap().act, "stop");
}

#[test]
fn once_for_directions_whatever_is_killed_when() {
    let house = pack(HOUSE);
    for seed in 0..40 {
        let (mut play, mut dice) = (Play::with(&house, real_time(seed), &[]), Seed(seed).dice("faults"));
        let (mut link, mut answered) = (None, 0);
        for turn in 0.. {
            assert!(turn < 20_000, "seed {seed} is stuck");
            let director = *link.get_or_insert_with(|| {
                let link = play.sim.direct("dee", "nan");
                (answered..3).for_each(|sent| play.sim.direction_request(link, sent + 1, "then do count"));
                link
            });
            match (dice.below(30), any_party(&mut dice, 1)) {
                (0, party) if turn < 400 => {
                    play.sim.restart(party).unwrap();
                    link.take_if(|_| party != Party::Host(0));
                }
                (1 | 2, _) => play.sim.pass_time(),
                (_, party) => drop(play.sim.run(party)),
            }
            for message in play.sim.heard(director) {
                if let Ok(BridgeToDirector::Answer { number, refusal }) = message {
                    assert_eq!((number, refusal), (answered + 1, None), "seed {seed}");
                    answered = number;
                }
            }
            if answered == 3 && turn >= 400 {
                break;
            }
        }
        play.wait(30);
        let said: Vec<String> =
            play.story().iter().filter_map(|event| Some(event.words()?.to_string())).collect();
        assert_eq!(said.join(" "), ["One. Two. Three. Four."; 3].join(" "), "seed {seed}");
    }
}

#[test]
fn replayable_with_directions_whoever_is_looking_and_whatever_is_killed() {
    let script = "1 director tory act curious\n1 director tory act friendly\n1 director scout act playful for 40\n\
        30 director tory mood happy -50\n45 director scout go far_hill";
    let told = |sim: &mut Sim| sim.take_story().iter().map(|event| story::jsonl(event)).collect::<Vec<_>>();
    for seed in 0..4 {
        let mut options = lockstep(&PLAYGROUND, seed, 60, script);
        let mut calm = Sim::new(PLAYGROUND.edition.clone(), options.clone()).unwrap();
        calm.settle();

        options.world.hosts = 2;
        let (mut sim, mut dice) =
            (Sim::new(PLAYGROUND.edition.clone(), options).unwrap(), Seed(seed).dice("faults"));
        let mut offers = 0;
        while !sim.world().is_finished() {
            let director = sim.direct("dee", ["tory", "scout"][dice.below(2)]);
            sim.direction_request(director, 0, "do juggle");
            (0..100).for_each(|_| _ = sim.run(any_party(&mut dice, 2)));
            offers += sim
                .heard(director)
                .iter()
                .filter(|heard| matches!(heard, Ok(BridgeToDirector::Offers(_))))
                .count();
            sim.restart(any_party(&mut dice, 2)).unwrap();
        }
        assert!(offers > 10, "seed {seed}");
        assert_eq!(told(&mut sim), told(&mut calm), "seed {seed}");
    }
}

#[test]
fn a_scenario_keeps_its_beats_in_order_and_its_tasks_wait_until_they_can_be_done() {
    let scenario = r#"
        [scenario.evening]
        open = { at = 5, tell = "Dusk.", direct.nan = ["mood peppy -100", "go pump", "go lane", "do fly"] }
        early = { direct.nan = "do shout" }
        there = { when = "in(nan, lane)", after = 2, tell = "Dark." }
        never = { when = "in(nan, hall)", latest = 20, tell = "Dawn." }
    "#;
    let house = pack(&format!("{HOUSE}{scenario}"));
    let mut sim = Sim::new(house.edition.clone(), lockstep(&house, 1, 60, "")).unwrap();
    sim.settle();
    let story = sim.take_story();
    let told: Vec<_> =
        story.iter().map(|event| (event.tick.0, event.words().map_or(&*event.act, |words| words))).collect();
    let acts: Vec<_> = told.iter().map(|(_, act)| *act).collect();
    assert_eq!(acts, ["beat", "go", "move", "go", "beat", "Whee.", "Oi.", "beat"]);
    assert_eq!((told[0].0, told[7].0 - told[4].0), (5, 20));

    // A director who cuts in only puts the scenario off.
    let mut sim =
        Sim::new(house.edition.clone(), lockstep(&house, 1, 60, "7 director nan do count")).unwrap();
    sim.settle();
    let said: Vec<_> = sim.take_story().iter().filter_map(|event| event.words().cloned()).collect();
    assert_eq!(said, ["One.", "Two.", "Three.", "Four.", "Whee.", "Oi."]);
    assert_eq!(sim.take_warnings(), [""; 0]);
}

#[test]
fn a_task_that_stays_impossible_is_reported_and_lets_the_rest_go_on() {
    let house =
        pack(&format!("{HOUSE}\n[scenario.day.noon]\ndirect.nan = ['do count', 'do dine', 'do shout']"));
    let mut sim = Sim::new(house.edition.clone(), lockstep(&house, 1, 90, "")).unwrap();
    sim.settle();
    assert_eq!(sim.take_story().last().unwrap().words().unwrap(), "Oi.");
    assert_eq!(sim.take_warnings(), ["the beat \"noon\" of \"day\", \"do dine\": Nan is not hungry."]);
}

#[test]
fn a_task_with_a_lifetime_that_never_begins_is_given_up() {
    let mut chair = Chair::new(&pack(HOUSE), "nan");
    chair.direct(&["do shout for 3", "then do dine for 20"], 30);
    assert_eq!(chair.gave_up, ["Nan is not hungry."]);
}

/// The story of two puppets in the playground.
fn puppet_show(script: &str) -> Vec<std::sync::Arc<troupe_model::Event>> {
    let script = format!("0 director tory autonomy puppet\n0 director scout autonomy puppet\n{script}");
    let mut sim = Sim::new(PLAYGROUND.edition.clone(), lockstep(&PLAYGROUND, 1, 60, &script)).unwrap();
    sim.settle();
    sim.journal().iter().filter_map(troupe_world::Entry::story).cloned().collect()
}

#[test]
fn the_queue_does_not_wait_for_an_interaction_that_was_broken_into() {
    let story = puppet_show(
        "1 director tory do play_alone\n10 director tory do joke\n12 director tory then do greet",
    );
    let greeting = story.iter().find(|event| &*event.act == "greet").unwrap();
    assert!(greeting.tick.0 < 20, "{greeting:?}");
}

#[test]
fn one_who_is_made_a_puppet_in_mid_game_takes_leave_of_the_other() {
    let story = puppet_show(
        "1 director tory autonomy reactive\n1 director scout do hide\n12 director tory autonomy puppet",
    );
    let stop =
        story.iter().find(|event| &*event.act == "stop" && event.actor == Some("tory".into())).unwrap();
    assert!((12..20).contains(&stop.tick.0), "{stop:?}");
}
