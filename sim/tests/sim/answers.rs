//! What characters reply, from their own minds.

use std::sync::Arc;

use troupe_authoring::{Request, load};
use troupe_model::Event;

use crate::harness::{Play, check_replayable, pack, real_time};

/// A world of ten lines, with an action of its own.
const BELFRY: &str = r#"
    start = "belfry"
    place = { belfry.exits.down = "yard", yard.exits.up = "belfry" }
    class.bell.is = "fixture"
    thing.tenor = { is = "bell", name = "tenor bell", in = "belfry" }
    thing.treble = { is = "bell", name = "treble bell", in = "belfry", facts = "cracked" }
    cast.nan = { name = "Nan", in = "belfry", pronoun = "she", pace = 100000 }
    [action.ring]
    typed = "ring {Bell:bell}"
    needs = { not = "cracked(Bell)", else = "You would split {Bell}. Try the other." }
    tell = "{actor} {ring} {Bell}."
"#;

/// More people and things for the belfry.
const PARISH: &str = r#"
    thing.key = { in = "belfry", known = ["Nan hides her key, and has lost it twice", "the key is older than the door"] }
    thing.hymnal.in = "nan"
    thing.chalice = { name = "silver chalice", also = "cup", in = "yard" }
    cast.tom = { name = "Tom", in = "belfry", pronoun = "he", pace = 100000 }
"#;

pub fn parish(more: &str) -> Play {
    let mut play = Play::new(&format!("{PARISH}{more}{BELFRY}"));
    play.wait(10);
    play
}

/// What the characters do in reply to `line`. The first of those acts must say what it answers.
#[track_caller]
pub fn replies(play: &mut Play, line: &str) -> Vec<Arc<Event>> {
    let before = play.story().len();
    play.reply(line);
    play.wait(14);
    let story = play.story().split_off(before);
    let said = story.iter().find(|event| event.source == "player").expect("the line is an event").seq;
    let first = story.iter().position(|event| event.answers == Some(said));
    let story = &story[first.unwrap_or_else(|| panic!("nobody answers {line:?}"))..];
    story
        .iter()
        .filter(|event| event.actor == story[0].actor && event.source == story[0].source)
        .cloned()
        .collect()
}

/// Checks that the reply to each line has a line of this class, or this act, and these words.
#[track_caller]
pub fn converse(play: &mut Play, turns: &[(&str, &str, &str)]) {
    for (line, class, words) in turns {
        let replies = replies(play, line);
        let text = replies.iter().map(|event| event.text.as_str()).collect::<Vec<_>>().join(" ");
        let is_such = |event: &Arc<Event>| {
            event.act == *class || event.behaviour.iter().any(|own| own.starts_with(class))
        };
        assert!(replies.iter().any(is_such), "{line:?} gets no {class}: {text}");
        assert!(text.to_lowercase().contains(&words.to_lowercase()), "{line:?} gets no {words:?}: {text}");
    }
}

pub fn sample(world: &str) -> Play {
    Play::with(&load(&Request::of(world)).unwrap(), real_time(1), &["ada"])
}

#[test]
fn a_new_action_can_be_asked_for_and_asked_about() {
    let mut play = Play::new(BELFRY);
    play.wait(10);
    converse(
        &mut play,
        &[
            ("who rang the tenor bell?", "not_witnessed", ""),
            ("what can I do here?", "things_to_do", "ring the tenor bell"),
            ("how do I ring the tenor bell?", "how_to", "ring the tenor bell"),
            ("please ring the treble bell", "prevented", "I would split the treble bell.\""),
            ("why not?", "prevented", "I would split the treble bell"),
            ("is the treble bell cracked?", "affirmed", "the treble bell is cracked"),
            ("could you ring the tenor bell?", "ring", "Nan rings the tenor bell."),
            ("who rang it?", "recounted", "I rang the tenor bell"),
            ("did I ring the tenor bell?", "corrected", "I rang the tenor bell"),
            ("where is the treble bell?", "seen_here", "the treble bell is"),
            ("how do I get to the yard?", "way_near", "go down"),
        ],
    );
}

#[test]
fn a_forbidden_act_is_not_done() {
    let mut play = parish("");
    converse(
        &mut play,
        &[
            ("nan, don't ring the tenor bell", "refraining", ""),
            ("nan, do not give me the hymnal", "refraining", ""),
        ],
    );
    assert!(play.story().iter().all(|event| event.act != "ring" && event.act != "give"));
}

#[test]
fn a_request_is_weighed() {
    for (keys, line, class) in [
        ("", "nan, give me the key please", "give"),
        ("", "nan, please kick Tom", "refuses_harm"),
        ("stock.stance = 'rude'\n", "nan, please ring the tenor bell", "refuses_rudely"),
        (
            "stock.stance = 'rude'\nstock.toward.ada.relation = 'friend'\n",
            "nan, please ring the tenor bell",
            "ring",
        ),
        ("stock.toward.ada.relation = 'adversary'\n", "nan, please ring the tenor bell", "refuses_adversary"),
        ("stock.norm.anger = 70\n", "nan, please ring the tenor bell", "too_angry"),
        ("stock.norm.anger = 70\nstock.stance = 'meek'\n", "nan, please ring the tenor bell", "ring"),
        ("facts = 'role(nan, sexton)'\n", "nan, come with me", "on_duty"),
    ] {
        converse(&mut parish(keys), &[(line, class, "")]);
    }
}

#[test]
fn a_spoken_request_does_what_the_typed_one_does() {
    let mut play = parish("response.lend = { on = 'ask {Me} for hymnal', say = 'Not my hymnal.' }\n");
    converse(
        &mut play,
        &[
            ("nan, can I have the hymnal?", "say", "Not my hymnal."),
            ("nan, would you follow me", "agreed", ""),
        ],
    );
    assert!(play.holds("follows(nan, ada)"));
    converse(&mut play, &[("nan, wait here please", "agreed", "")]);
    assert!(play.holds("follows(nan, nobody)"));
}

#[test]
fn what_it_has_never_seen_is_neither_named_nor_placed() {
    let mut play = parish("");
    for line in [
        "where is the cup?",
        "tell me about the cup",
        "give me the cup",
        "is the cup in the yard?",
        "who took the cup?",
    ] {
        for reply in replies(&mut play, &format!("nan, {line}")) {
            assert!(
                !reply.text.contains("chalice") && !reply.text.contains("yard"),
                "{line}: {}",
                reply.text
            );
        }
    }
}

#[test]
fn follow_ups_keep_the_thread() {
    converse(
        &mut parish(""),
        &[
            ("nan, where is the bell?", "which", "the tenor bell or the treble bell"),
            ("nan, the treble one", "seen_here", "the treble bell is"),
            ("nan, and the hymnal?", "seen_now", "I have the hymnal"),
            ("nan, say that again", "repeated", "I have the hymnal"),
            ("nan, tell me about the key", "stated", "I hide my key, and have lost it twice"),
            ("nan, tell me more", "fact", "the key is older than the door"),
            ("nan, tell me more", "no_more", ""),
            ("nan, hello! where is Tom?", "greeting", "Tom is"),
            ("tom, please go down", "go", ""),
            ("nan, where is he now?", "seen_last", "Tom was in the yard"),
        ],
    );
}

#[test]
fn not_knowing_not_following_and_not_saying_differ() {
    let life =
        "stock.private = 'age'\nstock.life = { age = 'Sixty.', brother = ['He is at sea.', 'He writes.'] }\n";
    converse(
        &mut parish(life),
        &[
            ("nan, how old is Tom?", "ask_them", "Tom"),
            ("nan, what time is it?", "time_unknown", ""),
            ("nan, wug the flibber of", "not_followed", ""),
            ("nan, how old are you?", "withheld", ""),
            ("nan, where are you from?", "withheld", ""),
            ("nan, tell me about your brother", "life", "He is at sea."),
            ("nan, go on", "life", "He writes."),
        ],
    );
    let friend = format!("{life}stock.toward.ada.relation = 'friend'\n");
    converse(&mut parish(&friend), &[("nan, how old are you?", "life", "Sixty.")]);
}

#[test]
fn it_remembers_what_a_player_says_of_herself() {
    converse(
        &mut parish(""),
        &[
            ("nan, what do I like?", "never_told", ""),
            ("nan, my name is Rose", "name_learned", "Rose"),
            ("nan, I like {Me} \"kittens\"", "say", ""),
            ("nan, I like plums", "liking_noted", "plums"),
            ("nan, I don't like turnips", "dislike_noted", "turnips"),
            ("nan, what is my name?", "name_told", "Rose"),
            ("nan, what do I like?", "recalled", "you like plums"),
            ("nan, do I like turnips?", "denied", "you don't like turnips"),
        ],
    );
}

#[test]
fn it_says_what_made_it_angry() {
    let mut play = parish("stock.settles = 500\n");
    converse(
        &mut play,
        &[
            ("nan, why are you angry?", "corrected", "I'm not angry"),
            ("kick nan", "hurt", ""),
            // Tom comforts her after one kick.
            ("kick nan", "hurt", ""),
            ("nan, why are you angry?", "caused_by", "you kicked me"),
            ("tom, who kicked Nan?", "recounted", "you kicked Nan"),
        ],
    );
}

#[test]
fn a_reply_has_its_meaning() {
    let reply = replies(&mut parish(""), "nan, who has the hymnal?").remove(0);
    let meaning = reply.meaning.as_ref().unwrap();
    assert_eq!((meaning.intent.as_str(), meaning.content.clone()), ("tell", "in(hymnal, nan)".parse().ok()));
    assert_eq!(
        (meaning.about.clone(), meaning.to.clone()),
        (vec!["hymnal".into(), "nan".into()], Some("ada".into()))
    );
    assert!(!reply.line.is_empty());
}

#[test]
fn a_packs_response_and_a_characters_voice_win() {
    let keys =
        "response.shy = { hears = 'how old', say = 'Guess.' }\nstock.voice.seen_now = '{Hint}, dear.'\n";
    converse(
        &mut parish(keys),
        &[
            ("nan, how old are you?", "say", "Guess."),
            ("nan, who has the hymnal?", "seen_now", "I have the hymnal, dear."),
        ],
    );
}

#[test]
fn the_thread_and_the_episodes_survive_a_crash() {
    let lines = [
        "nan, please ring the tenor bell",
        "nan, who rang it?",
        "nan, my name is Rose",
        "nan, where is the bell?",
        "nan, the treble one",
        "nan, what is my name?",
    ];
    let script: String = (1..).zip(lines).map(|(turn, line)| format!("{} ada {line}\n", turn * 12)).collect();
    for seed in 0..3 {
        let (_, story) = check_replayable(&pack(&format!("{PARISH}{BELFRY}")), seed, 90, &script);
        assert!(story.iter().any(|event| event.contains("I rang the tenor bell")), "{story:#?}");
    }
}

#[test]
fn silas_can_say_who_took_his_cart() {
    let mut play = sample("village");
    play.reply("east");
    play.wait(130);
    converse(
        &mut play,
        &[
            ("silas, who took your cart?", "recounted", "Gideon took the cart to the show field"),
            ("silas, why are you angry?", "thwarted_by", "Gideon took the cart"),
            ("silas, I'm sorry about your cart", "comforted", ""),
            ("ask silas about cart", "stated", "Gideon and I bought the cart between us"),
        ],
    );
}

#[test]
fn antonio_knows_his_work_and_his_family() {
    let mut play = sample("bakery");
    play.wait(20);
    converse(
        &mut play,
        &[
            ("say what are you doing?", "say", "the "),
            ("why?", "for_role", "baker"),
            ("ask antonio about his granddaughter", "life", "Lucia"),
            ("say I don't want any bread", "not_wanted", ""),
        ],
    );
}

#[test]
fn what_it_sees_outranks_what_it_is_told() {
    converse(
        &mut parish(""),
        &[
            ("nan, I have the hymnal", "corrected", "you don't have the hymnal"),
            ("nan, do I have the hymnal?", "denied", "you don't have the hymnal"),
        ],
    );
}

#[test]
fn it_is_angry_only_with_whoever_angered_it() {
    let mut play = sample("village");
    play.reply("east");
    play.wait(130);
    converse(
        &mut play,
        &[
            ("silas, are you angry with me?", "denied", "I'm not angry with you"),
            ("silas, why are you angry with me?", "denied", "I'm not angry with you"),
            ("silas, are you angry with gideon?", "affirmed", "I'm angry with Gideon"),
        ],
    );
}

#[test]
fn it_repeats_words_as_its_own() {
    converse(&mut parish(""), &[("nan, are you worried about my cough?", "denied", "about your cough")]);
    let mut play = sample("bakery");
    play.wait(20);
    converse(&mut play, &[("antonio, are you the baker?", "affirmed", "I'm a baker")]);
}

#[test]
fn antonio_sells_only_what_is_ordered() {
    let mut play = sample("bakery");
    play.wait(240);
    for line in [
        "where do you buy your flour?",
        "did you buy bread?",
        "do you like bread?",
        "I ate some bread already",
        "how much do you love your granddaughter?",
    ] {
        for reply in replies(&mut play, &format!("antonio, {line}")) {
            assert_eq!(reply.source, "talk", "{line}: {}", reply.text);
        }
    }
    converse(&mut play, &[("antonio, how much is a loaf?", "say", "Pay next time")]);
    for line in ["say I want some bread", "say can I buy a loaf", "say a loaf please"] {
        let mut play = sample("bakery");
        play.wait(240);
        converse(&mut play, &[(line, "give", "loaf")]);
    }
}

#[test]
fn it_does_not_plead_ignorance_of_what_it_has_seen() {
    converse(
        &mut parish(""),
        &[
            ("nan, keep the hymnal", "not_followed", ""),
            ("nan, tell tom to ring the tenor bell", "not_followed", ""),
            ("nan, my old cat", "not_followed", ""),
            ("nan, tell me about the hymnal", "seen_now", "I have the hymnal"),
            ("nan, tell me about Tom", "seen_here", "Tom is"),
            ("nan, give me the key please", "give", ""),
            ("nan, did I give you the key?", "corrected", "I gave the key to you"),
            ("nan, please ring the tenor bell", "ring", ""),
            ("nan, why did you ring the tenor bell?", "as_asked", ""),
        ],
    );
}

#[test]
fn its_life_answers_only_questions_about_it() {
    let life = "stock.private = 'secret'
        stock.life.secret = 'I killed the miller.'
        stock.life.work = 'I saw it coming, and would ring again.'
        stock.life.likes = 'Eels.'
        stock.life.dislikes = 'Fog, and sandals on a mountain.'
        stock.life.brother = 'He is at sea.'\n";
    converse(
        &mut parish(life),
        &[
            ("nan, I will never buy from you again", "not_followed", ""),
            ("nan, are you not coming?", "not_for_me_to_say", ""),
            ("nan, tell me about the miller", "unknown", ""),
            ("nan, do you like fog?", "denied", "I don't like fog"),
            ("nan, do you like eels?", "affirmed", "I like eels"),
            ("nan, do you hate eels?", "denied", "I like eels"),
            ("nan, do you like mountains?", "no_opinion", ""),
            ("nan, how old is your brother", "life", "He is at sea."),
        ],
    );
}

#[test]
fn bad_news_gets_sympathy() {
    let intent = "intent.tell_trouble.examples = ['my cat died']\n";
    converse(&mut parish(intent), &[("nan, my cat died", "condolence", "sorry")]);
}

#[test]
fn it_suggests_a_worlds_own_action_on_a_plain_thing() {
    let world = "place.shed = {}\nthing.gong.in = 'shed'\ncast.nan.pace = 100000\n";
    let suggested = |action: &str| {
        let mut play = Play::new(&format!("{world}{action}"));
        play.wait(10);
        replies(&mut play, "what can I do here?").last().unwrap().text.clone()
    };
    assert!(suggested("").ends_with(" examine the gong or take the gong.\""));
    let own =
        suggested("action.sound = { typed = 'sound {Thing:thing}', tell = '{actor} {sound} {Thing}.' }");
    assert!(own.ends_with(" sound the gong, examine the gong or take the gong.\""), "{own}");
}

#[test]
fn the_common_verbs_can_be_asked_for_and_asked_about() {
    let food = "thing.apple = { in = 'belfry', facts = 'can_be_eaten' }
        thing.bun = { in = 'nan', facts = 'can_be_eaten' }
        facts = 'keeps(nan, bun)'\n";
    let mut play = parish(food);
    converse(
        &mut play,
        &[
            ("nan, sit down", "sit", "Nan sits down."),
            ("nan, please sit down", "prevented", "I am sitting down already"),
            ("nan, eat the key", "unsuitable", ""),
            ("nan, eat the bun", "refusal", "the bun"),
            ("nan, please eat the apple", "eat", "Nan eats the apple."),
            ("tom, could you sing?", "sing", "Tom sings"),
            ("nan, who sang?", "recounted", "Tom sang"),
            ("tom, go with me", "agreed", ""),
        ],
    );
    assert!(play.holds("follows(tom, ada)") && play.holds("in(key, belfry)"));
    // It was only tried.
    assert!(play.reply("light key").contains("Nothing catches"));
    converse(
        &mut play,
        &[
            ("nan, who lit the key?", "recounted", "you tried to light the key"),
            ("nan, light the key", "unable", ""),
        ],
    );
    converse(&mut parish("stock.stance = 'rude'\n"), &[("nan, sit down", "refuses_rudely", "")]);
}

#[test]
fn a_typed_request_is_weighed_as_a_spoken_one_is() {
    let mut play = parish("stock.stance = 'rude'\n");
    for line in ["ask nan for hymnal", "why not?", "nan, can I have the hymnal?", "ask nan to follow me"] {
        converse(&mut play, &[(line, "refuses_rudely", "")]);
    }
    assert!(play.holds("in(hymnal, nan)") && play.holds("follows(nan, nobody)"));
    let mut play = parish("");
    converse(&mut play, &[("ask nan for hymnal", "give", ""), ("ask nan to follow me", "agreed", "")]);
    assert!(play.holds("in(hymnal, ada)") && play.holds("follows(nan, ada)"));
    let written = "stock.stance = 'rude'
        response.lend = { on = 'ask {Me} for hymnal', do = ['give hymnal to {Who}', { call = 'handing_over' }] }\n";
    converse(&mut parish(written), &[("ask nan for hymnal", "give", "")]);
}

#[test]
fn a_packs_own_puzzled_lines_are_said() {
    let line = "nan, wug the flibber of";
    converse(&mut parish("stock.voice.puzzled = 'Come again?'\n"), &[(line, "puzzled", "Come again?")]);
    let both = "stock.voice = { puzzled = 'Come again?', not_followed = 'Eh?' }\n";
    converse(&mut parish(both), &[(line, "not_followed", "Eh?")]);
}

#[test]
fn it_gives_to_a_third_person_and_knows_who_was_first() {
    let mut play = parish("");
    play.reply("ring tenor bell");
    converse(
        &mut play,
        &[
            ("nan, can tom have the hymnal", "give", "Nan gives Tom"),
            ("tom, ring the tenor bell", "ring", ""),
            ("nan, who rang it first", "earliest", "you rang the tenor bell first"),
            ("nan, who was the first to ring the tenor bell?", "earliest", "you rang"),
            ("nan, who rang the tenor bell last", "recounted", "Tom rang"),
        ],
    );
}

#[test]
fn a_favourite_is_not_made_up() {
    let mut play = parish("stock.life = { likes = 'Any hymn in a minor key.', colour = 'Green.' }\n");
    converse(
        &mut play,
        &[
            ("nan, what's your favourite colour", "life", "Green."),
            ("nan, what's your favourite book", "no_favourite", "Any hymn"),
        ],
    );
    assert_eq!(replies(&mut play, "nan, what is your favourite hymn?").len(), 1);
}

#[test]
fn a_deed_is_not_denied_for_being_asked_about_in_other_words() {
    let mut play = parish(
        "cast.kit = { in = 'belfry', role = 'sexton', thread.peal = { rest = 9000, binding = 99, do = 'ring tenor' } }\n",
    );
    play.wait(60);
    converse(
        &mut play,
        &[
            ("kit, who rang the angelus?", "nearest_deed", "I rang the tenor bell"),
            ("kit, did you ring the angelus?", "nearest_deed", "I rang the tenor bell"),
            ("kit, who ate the angelus?", "not_witnessed", ""),
            ("kit, why did you ring the tenor bell?", "own_reasons", ""),
        ],
    );
}

#[test]
fn a_job_accounts_for_what_was_done_as_a_duty() {
    let mut play = parish(
        "cast.kit = { in = 'belfry', role = 'sexton' }
         thread.peal = { role = 'sexton', in = 'belfry', rest = 9000, binding = 99, do = 'ring tenor' }\n",
    );
    play.wait(60);
    converse(&mut play, &[("kit, why did you ring the tenor bell?", "for_role", "sexton")]);
}

#[test]
fn a_character_knows_its_own_news_its_friends_and_its_own_words() {
    let mut play = parish(
        "news.going = { about = 'kit', text = 'Kit retires on Friday' }
         cast.una.in = 'yard'
         cast.kit.in = 'belfry'
         cast.kit.pace = 100000
         cast.kit.toward.una.relation = 'friend'
         cast.kit.response.sigh = { hears = 'song', do = { say = 'Elsie Pugh used to sing that.' } }\n",
    );
    converse(
        &mut play,
        &[
            ("kit, are you retiring?", "stated", "I retire on Friday"),
            ("kit, who is Una?", "known_as_friend", "Una"),
            ("kit, who is Tom?", "seen_here", "Tom"),
            ("kit, what do you think of Kit?", "self_regard", ""),
            ("kit, is there any chance of getting out?", "not_known", ""),
            ("kit, who is Elsie Pugh?", "unknown", ""),
            ("kit, what a song", "say", "Elsie Pugh"),
            ("kit, who is Elsie Pugh?", "said_enough", ""),
        ],
    );
}

#[test]
fn a_thing_is_recounted_as_put_on_a_surface() {
    let mut play =
        parish("thing.hook = { is = ['surface', 'fixture'], in = 'belfry' }\nthing.rag.in = 'belfry'\n");
    play.reply("take rag");
    play.reply("put rag on hook");
    converse(&mut play, &[("nan, what did I do?", "recounted", "put the rag on the hook")]);
}
