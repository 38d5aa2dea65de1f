//! The village: every faculty in one story, for as long as it is left to run.

use std::collections::BTreeSet;
use std::sync::Arc;

use troupe_authoring::{LoadedPack, Request, load};
use troupe_model::Event;

use crate::harness::played;
use crate::soak::soak;

const DAY_TICKS: u64 = 1800;
const DUSK_TICK: u64 = 1150;

fn village(set: &[&str]) -> LoadedPack {
    let set = set.iter().map(|setting| setting.to_string()).collect();
    load(&Request { set, ..Request::of("village") }).unwrap_or_else(|error| panic!("{error}"))
}

fn acts_of<'a>(story: &'a [Arc<Event>], who: &'a str) -> impl Iterator<Item = &'a Arc<Event>> {
    story.iter().filter(move |event| event.actor.as_deref() == Some(who))
}

#[test]
fn one_day_has_acts_of_every_faculty_and_everybody_goes_to_bed() {
    let pack = village(&[]);
    let (_, story) = played(&pack, 3, 2000, "");
    let in_daylight = story.iter().filter(|event| event.tick.0 % DAY_TICKS < DUSK_TICK);
    for event in in_daylight.filter(|event| event.text.contains("moon")) {
        assert!(event.text.contains("last night"), "the moon is seen at tick {}: {}", event.tick, event.text);
    }
    let sources = story.iter().filter(|event| event.actor.is_some()).map(|event| event.source.as_str());
    let faculties: BTreeSet<&str> =
        sources.map(|source| if source == "social" { "plan" } else { source }).collect();
    let expected = [
        "believability",
        "duty",
        "game",
        "hint",
        "interaction",
        "learning",
        "news",
        "plan",
        "response",
        "talk",
        "thread",
    ];
    assert_eq!(faculties, expected.into());

    assert_eq!(pack.edition.world.cast.len(), 12);
    for who in pack.edition.world.cast.keys() {
        let mut acts = acts_of(&story, who);
        // A sleeper who speaks wakes by doing so.
        let wakes = |event: &Arc<Event>| event.act == "wake" || event.text.contains("wakes with a start");
        assert!(acts.any(|event| event.act == "sleep") && acts.any(wakes), "{who}");
    }
}

/// He loses the cart in both runs, and in the second a director takes his anger away, and nothing else.
#[test]
fn it_is_the_losers_anger_that_colours_his_chess_and_his_talk() {
    let pack = village(&[]);
    let shown = |script: &str| {
        let (_, story) = played(&pack, 1, 600, script);
        assert!(acts_of(&story, "gideon").any(|event| event.act == "drive"));
        let own = |source: &'static str| acts_of(&story, "silas").filter(move |event| event.source == source);
        assert!(own("game").any(|event| event.act == "play"));
        let plays_rashly = own("game").any(|event| event.reason.contains("because of anger"));
        let sore = [
            "cart",
            "marrow",
            "pony",
            "jars",
            "grudge",
            "ladder",
            "blight",
            "stings",
            "transport",
            "what he's done",
            "Just listen",
        ];
        // Angry or not, he remembers who took the cart, and may tell that as news.
        let is_news = |event: &Event| event.meaning.as_ref().is_some_and(|said| said.report.is_some());
        let harps = acts_of(&story, "silas").filter(|event| event.place == "inn" && !is_news(event));
        let mut harps = harps.filter(|event| ["thread", "interaction"].contains(&event.source.as_str()));
        (plays_rashly, harps.any(|event| sore.iter().any(|word| event.text.contains(word))))
    };
    assert_eq!(shown(""), (true, true));
    assert_eq!(shown("110 director silas mood anger 0"), (false, false));
}

/// Each is seized in the middle of something, marched to the lane or the green, and let go.
#[test]
fn a_director_takes_over_each_of_the_twelve_and_they_pick_their_lives_up_again() {
    const HELD_TICKS: u64 = 90;
    let seizures = [
        ("robin", 12),
        ("silas", 34),
        ("quill", 100),
        ("finch", 130),
        ("martha", 150),
        ("posy", 180),
        ("ned", 240),
        ("gideon", 330),
        ("parson", 350),
        ("dolly", 400),
        ("gran", 450),
        ("hob", 700),
    ];
    let pack = village(&[]);
    let cast: BTreeSet<&str> = pack.edition.world.cast.keys().map(|id| id.as_str()).collect();
    assert_eq!(cast, seizures.iter().map(|(who, _)| *who).collect());
    let directions = seizures.iter().flat_map(|(who, tick)| {
        let to = if *who == "silas" { "green" } else { "lane" };
        let held = ["autonomy puppet", &format!("go {to}"), "do wellbeing"]
            .map(|what| (*tick, format!("{who} {what}")));
        held.into_iter().chain([(tick + HELD_TICKS, format!("{who} withdraw"))])
    });
    let mut directions: Vec<_> = directions.collect();
    directions.sort_by_key(|(tick, _)| *tick);
    let script: String = directions.iter().map(|(tick, what)| format!("{tick} director {what}\n")).collect();
    let (_, story) = played(&pack, 1, DAY_TICKS, &script);

    for (who, seized) in seizures {
        // Whoever was with somebody may first take leave of them.
        let held =
            acts_of(&story, who).filter(|event| (seized + 2..seized + HELD_TICKS).contains(&event.tick.0));
        let held: Vec<_> = held.filter(|event| event.act != "stop").collect();
        assert!(held.iter().any(|event| event.act == "say"), "{who} did not do as directed");
        assert!(held.iter().all(|event| event.source == Event::DIRECTION), "{who} had a mind of its own");
        let mut freed = acts_of(&story, who).filter(|event| event.tick.0 >= seized + HELD_TICKS);
        assert!(freed.any(|event| event.act == "go" && event.source != Event::DIRECTION), "{who} stayed put");
        assert!(freed.any(|event| event.act == "sleep"), "{who} never got to bed");
    }
    let happens = |who, act: &str| acts_of(&story, who).any(|event| event.act == act && event.tick.0 > 240);
    for (who, act) in [
        ("martha", "hand_over"),
        ("quill", "wind"),
        ("parson", "play"),
        ("ned", "accept"),
        ("dolly", "serve"),
    ] {
        assert!(happens(who, act), "{who} did not go on to {act}");
    }
}

/// The share of each day's spoken lines that had been spoken before, in per cent, and how many lines it has.
fn repeats_by_day(story: &[Arc<Event>]) -> Vec<(usize, usize)> {
    let (mut said, mut days) = (BTreeSet::new(), Vec::new());
    for (event, words) in story.iter().filter_map(|event| Some((event, event.words()?))) {
        days.resize((event.tick.0 / DAY_TICKS) as usize + 1, (0, 0));
        let (repeats, lines) = days.last_mut().unwrap();
        (*repeats, *lines) = (*repeats + usize::from(!said.insert(words)), *lines + 1);
    }
    days.into_iter().map(|(repeats, lines)| (100 * repeats / lines, lines)).collect()
}

#[test]
#[ignore = "takes minutes; .ci/slow runs it"]
fn the_villagers_have_new_things_to_say_all_week_and_the_carts_trouble_differs_with_the_seed() {
    let mut troubles = BTreeSet::new();
    for seed in 1..=3 {
        let (_, story) = played(&village(&[]), seed, 6 * DAY_TICKS - 1, "");
        let days = repeats_by_day(&story);
        println!("seed {seed}: {days:?}");
        assert!(days[1].0 < 25 && days[5].0 < 40 && days.iter().all(|(_, lines)| *lines > 280), "{days:?}");

        let is_mishap = |event: &&Arc<Event>| event.behaviour.iter().any(|class| class == "outing");
        let mishaps: Vec<_> = story.iter().filter(is_mishap).collect();
        let is_recalled = |mishap: &&Arc<Event>| {
            let mut later = story.iter().filter(|event| event.tick.since(mishap.tick) > DAY_TICKS);
            later.any(|event| {
                let report = event.meaning.as_ref().and_then(|meaning| meaning.report.as_ref());
                report.is_some_and(|report| report.tick == mishap.tick.0)
            })
        };
        assert!(mishaps.iter().any(is_recalled), "seed {seed}");
        troubles.insert(Vec::from_iter(mishaps.iter().map(|event| event.text.clone())));
    }
    assert_eq!(troubles.len(), 3);
}

#[test]
fn what_a_player_does_before_one_villager_is_brought_up_next_day_by_another() {
    let script = "1 ada south\n2 ada north\n3 ada west\n4 ada east\n700 ada south\n705 ada kick silas\n1850 ada north\n1860 ada east\n2300 ada west";
    let (_, story) = played(&village(&[]), 1, 2700, script);
    let kick = story.iter().find(|event| event.act == "kick").expect("Silas is in the lane");
    let raised =
        story.iter().filter(|event| event.source == "news" && event.tick.0 > DAY_TICKS).find_map(|event| {
            let teller = event
                .meaning
                .as_ref()?
                .report
                .as_ref()
                .filter(|report| report.tick == kick.tick.0)?
                .teller
                .clone()?;
            Some((event, teller))
        });
    let (event, teller) = raised.expect("somebody brings it up");
    assert_ne!(event.actor.as_deref(), Some("silas"));
    let text = event.text.to_lowercase();
    assert!(text.contains("you kicked") && text.contains(teller.as_str()), "{text}");
}

fn soaks(ticks: u64, growth: usize) {
    let figures =
        soak(&village(&[]), 1, ticks, DAY_TICKS / 2, growth).unwrap_or_else(|fault| panic!("{fault}"));
    println!("{figures:#?}");
    for kind in ["teaching", "playing", "plays", "thread", "obligation", "plan"] {
        assert!(figures.oldest.contains_key(kind), "no {kind} was ever seen");
    }
}

#[test]
fn four_days_leave_nobody_stuck_and_nothing_hanging_or_growing() {
    // So early, a character may still see a place or overhear a plan for the first time.
    soaks(4 * DAY_TICKS, 50);
}

#[test]
#[ignore = "takes minutes; .ci/slow runs it"]
fn a_hundred_thousand_ticks_leave_nobody_stuck_and_nothing_hanging_or_growing() {
    soaks(100_020, 5);
}
