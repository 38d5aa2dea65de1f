//! A line fits the mood, the place and the time.

use troupe_authoring::{Request, load};

use crate::harness::{pack, played};

/// Rex is in high spirits, and wins a game that ends by itself.
const MATCH: &str = "place.lawn = {}
    cast.flo = {}
    cast.rex.norm = { happy = 60, anger = 0 }
    stock.voice.idle = []
    stock.voice.won = 'Well played.'
    cast.rex.response.crow = { on = 'decide', do = { call = 'won' } }
    [action.decide]
    args = ['Winner', 'Loser']
    when = 'Winner = rex, Loser = flo'
    after = 5
    tell = '{Winner} {beat} {Loser}.'
";

fn crowing(lines: &str) -> String {
    let (_, story) = played(&pack(&format!("cast.rex.voice.won = {lines}\n{MATCH}")), 1, 20, "");
    let mut own = story.iter().filter(|event| event.actor.as_deref() == Some("rex"));
    own.find_map(|event| event.words()).unwrap().to_string()
}

#[test]
fn a_line_about_what_befell_two_can_name_the_other() {
    assert_eq!(crowing("{ cheerful = 'Bad luck, {Who}.', angry = 'Serves you right.' }"), "Bad luck, Flo.");
}

#[test]
fn a_line_of_the_stock_comes_before_one_that_is_contrary_to_the_mood() {
    assert_eq!(crowing("{ cheerful = 'Hooray for {Thing}.', angry = 'Serves you right.' }"), "Well played.");
}

/// What the villagers fidget with in a few minutes, if they all have to stay at `place` and it is `time`.
fn fidgets(place: &str, time: &str) -> String {
    let mut set = vec![format!("facts=time({time})"), "rules.occupied=occupied(Who) :- in(Who, _).".into()];
    for who in ["gideon", "gran", "ned", "finch"] {
        let spot = if place == "inn" { "bar" } else { "bench" };
        set.extend(
            ["in".to_owned() + "=" + place, format!("spot={spot}"), "pace=4".into()]
                .map(|key| format!("{who}.{key}")),
        );
    }
    let village = load(&Request { set, ..Request::of("village") }).unwrap();
    let story = played(&village, 1, 130, "").1;
    story.iter().filter(|event| event.place == place).map(|event| event.text.as_str()).collect()
}

#[test]
fn villagers_fidget_with_what_is_there() {
    let (indoors, outdoors) = (fidgets("inn", "evening"), fidgets("green", "morning"));
    for line in ["tests the soil", "funeral sky", "the only puddle"] {
        assert!(outdoors.contains(line) && !indoors.contains(line), "{line}");
    }
    assert!(indoors.contains("at a beam") && !outdoors.contains("at a beam"));
    assert!(!outdoors.contains("brasses") && !indoors.contains("brasses"));
}
