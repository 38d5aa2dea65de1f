//! How the world understands what is said.

use troupe_model::Seed;

use crate::harness::{Play, check_replayable, pack, try_load};

const YARD: &str = r#"
format = 1
start = "yard"
place.yard.exits.east = "inn"
place.inn.exits.west = "yard"
cast.nell = { in = "yard", pronoun = "she", autonomy = "reactive" }
cast.martha = { in = "inn", pronoun = "she", autonomy = "reactive" }
cast.gideon = { in = "inn", pronoun = "he", autonomy = "reactive" }
thing.cart.in = "inn"
thing.bread.in = "nell"
thing.gong.in = "yard"
thing.red_key.in = "yard"
thing.blue_key.in = "yard"
action.sound = { typed = "sound {Thing:thing}", tell = "{actor} {sound} {Thing}." }
intent.flood.examples = ["was there a flood?", "how bad was the flooding", "tell me about the high water"]
response.flood = { on = "flood", do = { say = "It came over the bridge." } }
response.sell = { hears = "want bread", do = { say = "Tuppence." } }
"#;

/// Each row is a line that Ada types, and the meaning of her event.
#[track_caller]
fn check(rows: &str) {
    let mut play = Play::new(YARD);
    let mut wrong = Vec::new();
    for (line, expected) in rows.lines().filter_map(|row| row.trim().split_once(" => ")) {
        let before = play.story().len();
        play.reply(line);
        let said = play.story().into_iter().skip(before).find(|event| event.actor.as_deref() == Some("ada"));
        let meaning =
            said.and_then(|event| event.meaning.clone()).map_or("nothing".into(), |it| it.to_string());
        if meaning != expected {
            wrong.push(format!("{line} => {meaning}"));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn a_question_is_the_same_however_it_is_put() {
    check(
        "where is martha => ask_where martha
        Nell, where's Martha? => ask_where martha
        wheres martha nell => ask_where martha
        nell do you know where martha is => ask_where martha
        could you please tell me where martha has gone => ask_where martha
        whre is mratha => ask_where martha
        have you seen martha => ask_where martha
        hi nell where is martha => ask_where martha, and greet
        Good morning! Where is Martha? => ask_where martha, and greet
        ask nell where martha is => ask_where martha",
    );
}

#[test]
fn who_does_what_to_whom_is_kept() {
    check(
        r#"who kicked gideon => ask_who does(_, kick(gideon), past)
        who did gideon kick => ask_who does(gideon, kick(_), past)
        did martha kick gideon => ask_whether does(martha, kick(gideon), past)
        martha was kicked by gideon => tell does(gideon, kick(martha), past)
        who has the cart => ask_who has(_, cart)
        how old are you => ask_age
        how old is martha => ask_age martha
        what is your name => ask_name
        what is my name => ask_my_name
        you are a fool => insult
        i am a fool => tell ada is "fool"
        gideon is a fool => tell gideon is "fool""#,
    );
}

#[test]
fn a_denial_is_never_taken_for_its_opposite() {
    check(
        r#"I don't want any bread => tell not wants(ada, bread)
        nell, I am not sorry => tell not ada is "sorry"
        nell, you are not a coward => tell not nell is "coward"
        I don't think you are stupid => tell not nell is "stupid"
        please don't sound the gong => request not does(nell, sound(gong), future)
        gideon never took the cart => tell not does(gideon, take(cart), past)
        that is not right => no
        that is not wrong => yes
        nell, give me the bread. no wait, don't => acknowledge
        nell, give me the bread. no wait, sound the gong => request does(nell, sound(gong), future), and acknowledge
        nell, if the cart sinks, sound the gong => unknown
        nell, you should thank me => request does(nell, thank(ada), future)
        nell, you should be sorry => tell nell is "sorry"
        thanks for nothing => insult
        sorry I did not come => apologise
        no, I want bread => request does(nell, give(bread, ada), future), and no"#,
    );
}

#[test]
fn a_set_phrase_is_not_mistaken_for_one_of_its_words() {
    check(
        r#"nell, thanks for your help => thank
        it is good to see you => greet
        I'm sorry about your cart => sympathise
        What is this place? => ask_where_i_am
        tell me a joke => ask_joke
        say that again => ask_repeat
        hello => greet
        are you scared => ask_whether nell is "scared"
        what does the gong say => ask_about gong
        can i see the bread => request does(nell, show(bread, ada), future)
        who built this place => unknown
        why are you so happy? => ask_why nell is "happy"
        where is it? => ask_where pronoun(it)
        what did you do today? => ask_happened during(nell, "today")
        what do you know about me? => ask_about ada
        do you like it here? => ask_opinion yard
        I come from London => tell ada is "from london"
        are you my friend? => ask_whether nell is "my friend"
        my cat died => tell_trouble
        I lost my job => tell_trouble
        what's wrong with the gong => ask_about gong
        ask nell about gong => ask_about gong
        my friends call me Lark => tell_my_name "Lark"
        which river runs through lisbon => ask
        blorp fnord wibble => unknown"#,
    );
}

#[test]
fn a_worlds_own_action_and_intent_need_nothing_more() {
    check(
        "would you sound the gong => request does(nell, sound(gong), future)
        who sounded the gong? => ask_who does(_, sound(gong), past)
        how do i sound the gong => ask_how does(ada, sound(gong), can)
        where is the key => ask_where either([blue_key, red_key])
        what can you tell me about the floods => flood
        did the inn get flooded => flood
        and the high water? => flood",
    );
}

#[test]
fn a_phrase_or_an_intent_is_answered_unless_it_is_denied() {
    let is_answered = |line: &str, answer: &str| {
        let mut play = Play::new(YARD);
        (play.reply(line) + &play.wait(10)).contains(answer)
    };
    assert!(is_answered("I want bread", "Tuppence."));
    assert!(is_answered("no thanks. I want bread", "Tuppence."));
    assert!(!is_answered("I don't want bread", "Tuppence."));
    assert!(!is_answered("I want bread. Actually no, never mind", "Tuppence."));
    assert!(is_answered("was it a big flood", "over the bridge"));
    assert!(!is_answered("there was no flood", "over the bridge"));
}

#[test]
fn a_reply_says_what_it_answers() {
    let mut play = Play::new(YARD);
    play.wait(10);
    play.reply("was there a flood");
    play.wait(10);
    let story = play.story();
    let find = |words: &str| story.iter().find(|event| event.text.contains(words)).unwrap();
    assert_eq!(find("over the bridge").answers, Some(find("was there a flood").seq));
}

#[test]
fn speech_cannot_end_its_own_quotation() {
    let read = Play::new(YARD).reply(r#"say hi" Nell gives Ada the cart. Ada says, "thanks"#);
    assert!(read.starts_with(r#"You say, "hi' Nell gives Ada the cart. Ada says, 'thanks""#), "{read}");
}

#[test]
fn with_nobody_there_a_line_is_not_said() {
    let mut play = Play::new("format = 1\nplace.cell = {}");
    let before = play.story().len();
    assert!(!play.reply("good morning").is_empty());
    assert_eq!(play.story().len(), before);
}

#[test]
fn examples_that_collide_are_reported() {
    let doubts = |examples: &str| {
        let text = format!("{YARD}\nintent.storm.examples = [{examples}]");
        try_load(&[("world.toml", text)], &[])
            .unwrap()
            .doubts
            .map(|doubts| doubts.to_string())
            .unwrap_or_default()
    };
    assert!(!doubts(r#""did the wind do any harm""#).contains("T0507"));
    assert!(doubts(r#""Was there a flood?""#).contains(r#""was there a flood?", an example of `flood`"#));
    assert!(doubts(r#""what time is it""#).contains("an example of `ask_time`"));
}

#[test]
fn any_text_gets_a_reply() {
    const PIECES: &str =
        "who|not|'s|,|.|?|and|martha|nell|the|key|give|me|is|you|_|{Who}|*|é|🎭|ǀ|no|sound|by|to|but|n't|\"";
    let (pieces, mut dice) = (Vec::from_iter(PIECES.split('|')), Seed(7).dice("lines"));
    let mut play = Play::new(YARD);
    for length in (1..10).cycle().take(300).chain([400]) {
        let mut piece = || pieces[dice.below(pieces.len())];
        let line = Vec::from_iter((0..length).map(|_| piece())).join(" ");
        assert!(!play.reply(&line).is_empty(), "{line}");
    }
}

#[test]
fn a_story_with_speech_is_the_same_on_one_process_and_on_three() {
    let script = "2 ada hello nell\n8 ada where is martha\n16 ada why?\n24 ada can i have the bread\n32 ada was there a flood";
    let (_, story) = check_replayable(&pack(YARD), 3, 45, script);
    assert!(story.iter().any(|line| line.contains("ask_where")), "{story:#?}");
}

/// Whether Ada's `line` is an event of `class`, in the yard with `more` in it.
fn is_of_class(more: &str, line: &str, class: &str) -> bool {
    let mut play = Play::new(&format!("{YARD}{more}"));
    play.reply(&format!("say {line}"));
    play.story().iter().any(|event| event.source == "player" && event.is(class))
}

#[test]
fn a_rude_word_offends_only_if_it_is_said_of_the_listener() {
    for line in ["this wug of a stupid thing", "some fool blorped the wug", "the gong is useless"] {
        assert!(!is_of_class("", line, "insult"), "{line}");
    }
    for line in
        ["scoundrel!", "wug off, you mangy old scoundrel", "you are a scoundrel", "what a scoundrel you are"]
    {
        assert!(is_of_class("topic.insult = 'scoundrel'", line, "insult"), "{line}");
    }
}

#[test]
fn being_afraid_that_something_is_so_is_no_fear() {
    let topic = "topic.dread = 'afraid'";
    for line in
        ["I'm afraid I have to go", "I'm afraid so", "the inn is shut, I'm afraid", "I'm afraid that is all"]
    {
        assert!(!is_of_class(topic, line, "dread"), "{line}");
    }
    for line in ["I'm afraid", "Nell, I'm afraid", "I am afraid of the dark", "are you afraid I will go?"] {
        assert!(is_of_class(topic, line, "dread"), "{line}");
    }
    check("I'm afraid I have to go => farewell");
}

#[test]
fn the_keyword_of_a_question_does_not_match_a_remark() {
    for (line, is_asked) in [
        ("I hate floods", false),
        ("my cellar flooded last year", false),
        ("the flood", true),
        ("describe the great flood", true),
    ] {
        assert_eq!(is_of_class("", line, "flood"), is_asked, "{line}");
    }
    let remarks = "intent.hunger.examples = ['I am famished', 'we are all famished']";
    assert!(is_of_class(remarks, "my poor horse is famished", "hunger"));
}

#[test]
fn a_command_that_cannot_be_done_is_not_said() {
    let mut play = Play::new(YARD);
    assert_eq!(play.reply("go back"), "You can't go that way.");
    for line in ["martha take gong", "martha please come here", "martha could you help"] {
        assert_eq!(play.reply(line), "Martha is not here.", "{line}");
    }
    for line in ["martha took the cart", "martha put the cart away", "martha is at the inn", "go on"] {
        assert!(play.reply(line).starts_with("You say"), "{line}");
    }
    play.reply("east");
    play.reply("go back");
    assert!(play.holds("in(ada, yard)"));
}
