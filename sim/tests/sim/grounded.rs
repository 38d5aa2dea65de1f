//! The promise Grounded: a character states only what it perceived, was told, was given or worked out, or a lie that it chose.

use std::sync::{Arc, Mutex};

use troupe_authoring::LoadedPack;
use troupe_language::{Meaning, Report};
use troupe_logic::{Name, Term};
use troupe_mind::faculty::{self, Faculty, Upshot};
use troupe_mind::{Agenda, Choice, Context, Persona, Proposal, Stimulus};
use troupe_model::{Behaviour, Event, Step};
use troupe_sim::grounded::{Checker, Ground, check};
use troupe_sim::{Sim, story};
use troupe_world::{Entry, EventRecord, Record};

use crate::harness::{journal, lockstep};
use crate::insight::{GOSSIP, LIAR, LYING, hamlet};

fn records(journal: &mut [Entry]) -> impl Iterator<Item = &mut EventRecord> {
    journal.iter_mut().filter_map(|entry| {
        if let Record::Event(record) = &mut entry.record { Some(&mut **record) } else { None }
    })
}

fn is_lie(record: &EventRecord) -> bool {
    record.own.as_ref().is_some_and(|own| own.note.contains("\"lie\":"))
}

/// A lockstep run to its end, and its story. It must give no warning, and must make statements that are all grounded.
#[track_caller]
pub fn played_grounded(pack: &LoadedPack, seed: u64, ticks: u64, script: &str) -> (Sim, Vec<Arc<Event>>) {
    let mut options = lockstep(pack, seed, ticks, script);
    options.host.checkpoint_ticks = None;
    let (mut sim, mut checker) = (Sim::new(pack.edition.clone(), options).unwrap(), Checker::default());
    sim.keep_journal(None);
    while sim.step() {
        sim.take_segment().iter().flat_map(|segment| &segment.entries).for_each(|entry| checker.take(entry));
    }
    let findings = checker.finish();
    assert!(findings.ungrounded == 0 && !findings.grounded.is_empty(), "seed {seed}: {findings}");
    assert_eq!(sim.take_warnings(), [""; 0], "seed {seed}");
    let story = sim.take_story();
    (sim, story)
}

#[test]
fn grounded_in_the_news_that_a_pack_gives() {
    let news = "news.debt = { about = 'wyn', text = 'Wyn owes the miller', known_to = 'nan' }";
    let (_, story) = played_grounded(&hamlet(news), 1, 200, "20 director nan go shop");
    assert!(story.iter().any(|event| event.text.contains("Wyn owes the miller")));
}

#[test]
fn grounded_with_gossip_and_a_liar() {
    let past = "cast.tom.past.episode.x = { that = 'did(wyn, elope)', importance = 80 }";
    let script = format!(
        "35 ada kick nan\n{LYING}80 ada nan, where is tom?\n100 ada tom, are you angry?\n120 ada tom, what did wyn do?\n\
         300 director tom go mill\n500 ada east\n510 ada wyn, who kicked nan?"
    );
    let findings = check(&journal(&hamlet(&format!("{LIAR}\n{past}")), 1, 530, &script));
    assert_eq!(findings.ungrounded, 0, "{findings}");
    for ground in [Ground::Perceived, Ground::Told, Ground::Given, Ground::WorkedOut, Ground::Lie] {
        assert!(findings.count(ground) > 0, "none is {ground:?}: {findings}");
    }
}

/// What one mind has seen, and passes to another behind the world's back.
static GLIMPSE: Mutex<Option<Event>> = Mutex::new(None);

/// Lets Wyn see the window broken through Nan's eyes, and say so.
struct Peek;

impl Faculty for Peek {
    fn name(&self) -> Name {
        "peek".into()
    }

    fn period(&self, _: &Persona) -> u32 {
        1
    }

    fn witness(&mut self, _: &Context<'_>, event: &Event, _: &Stimulus) -> Vec<Upshot> {
        if event.act == "smash" {
            *GLIMPSE.lock().unwrap() = Some(event.clone());
        }
        Vec::new()
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        let Some(event) = GLIMPSE.lock().unwrap().clone().filter(|_| cx.me == "wyn") else { return };
        let meaning = Meaning {
            is_given: true,
            report: Some(Report { tick: event.tick.0, place: Some(event.place), ..Report::default() }),
            ..Meaning::new(Meaning::TELL, "does(ada, smash, past)".parse().ok())
        };
        let meaning = Term::new("meaning", [Term::text(serde_json::to_string(&meaning).unwrap())]);
        let steps = vec![Step::Act(vec![Term::new("say", [Term::text("Ada broke the window.")])])];
        let behaviour = Behaviour { id: "peek".into(), steps, ..Behaviour::default() };
        let choice = Choice { behaviour: behaviour.into(), bindings: cx.bindings().with("Meaning", meaning) };
        agenda.propose(Proposal {
            choice,
            answers: None,
            fit: 100,
            mark: Term::TRUE,
            reason: "it peeked".into(),
        });
    }
}

#[test]
fn grounded_fails_when_a_mind_is_given_a_peek() {
    let loaded = hamlet("");
    let mut options = lockstep(&loaded, 1, 60, "5 ada break the window");
    options.host.checkpoint_ticks = None;
    options.host.faculties =
        std::sync::Arc::new(|| faculty::standard().into_iter().chain([Box::new(Peek) as _]).collect());
    let findings = check(&Vec::from_iter(Sim::new(loaded.edition, options).unwrap().into_entries()));
    let breach = findings.breaches.first().expect("no breach is found");
    assert_eq!(breach.speaker, "wyn");
    assert_eq!(
        breach.why,
        "`does(ada, smash, past)`, at tick 5 in yard: it neither perceived that, nor was told or given it"
    );
}

#[test]
fn grounded_fails_for_a_wrong_witness_time_place_or_teller() {
    let honest = journal(&hamlet(""), 1, 600, GOSSIP);
    assert_eq!(check(&honest).ungrounded, 0);
    let culprit = |forge: &dyn Fn(&mut EventRecord)| {
        let mut forged = honest.clone();
        records(&mut forged).for_each(forge);
        check(&forged).breaches.first().map(|breach| breach.speaker.to_string())
    };
    // Nan's mind was handed an event that the journal does not give her.
    let unwitnessed = |record: &mut EventRecord| {
        if record.event.act == "smash" {
            record.audience.retain(|who| who != "nan");
        }
    };
    assert_eq!(culprit(&unwitnessed).unwrap(), "nan");
    let forgeries: [fn(&mut Report); 4] = [
        |report| report.tick += 1,
        |report| report.place = Some("mill".into()),
        |report| report.teller = Some("wyn".into()),
        |report| report.teller = None,
    ];
    for forgery in forgeries {
        let forge = |record: &mut EventRecord| {
            let event = Arc::make_mut(&mut record.event);
            if let Some(meaning) = event.meaning.as_mut().filter(|_| event.actor.as_deref() == Some("tom"))
                && let Some(report) = &mut Arc::make_mut(meaning).report
            {
                forgery(report);
            }
        };
        assert_eq!(culprit(&forge).unwrap(), "tom");
    }
}

#[test]
fn grounded_fails_for_a_lie_that_the_note_does_not_mark() {
    for liar in [LIAR.into(), LIAR.replace("'blame'", "'hide'")] {
        let mut journal = journal(&hamlet(&liar), 1, 80, LYING);
        assert_eq!(check(&journal).count(Ground::Lie), 1);
        records(&mut journal).find(|record| is_lie(record)).unwrap().own.as_mut().unwrap().note = "{}".into();
        assert_eq!(check(&journal).ungrounded, 1, "{liar}");
    }
}

#[test]
fn a_lie_looks_like_a_truth_to_other_hosts_and_to_players() {
    // In one story Nan breaks the window and blames Wyn. In the other, she sees Wyn do it.
    let witness = "cast.nan.toward.wyn.relation = 'adversary'\n\
                   cast.wyn.thread.smash = { when = 'in(Me, yard)', rest = 9000, binding = 99, do = 'break the window' }";
    let stories = [(LIAR, LYING.into()), (witness, format!("1 director wyn go yard\n{LYING}"))];
    let [lie, truth] = stories.map(|(more, script): (_, String)| {
        let mut journal = journal(&hamlet(more), 1, 80, &script);
        let is_answer = |record: &&mut EventRecord| {
            record.event.answers.is_some() && record.event.text.contains("window")
        };
        records(&mut journal).find(is_answer).unwrap().clone()
    });
    assert!(is_lie(&lie) && !is_lie(&truth));
    let [lie, truth] = [lie, truth].map(|record| {
        let sent = record.witnessed_by(|id| id == "tom").remove(0);
        assert_eq!((&sent.own, sent.event.reason.as_str(), sent.event.behaviour.len()), (&None, "", 0));
        let seen = format!("{sent:?} {} {:?}", story::jsonl(&record.event), record.told_to(&"ada".into()));
        assert!(!["lie", "Lie", "hide"].iter().any(|mark| seen.contains(mark)), "{seen}");
        let meaning = (**sent.event.meaning.as_ref().unwrap()).clone();
        let report = meaning.report.clone().map(|report| Report { tick: 0, ..report });
        // Its words are drawn from the same class of lines.
        let class = record.event.behaviour.clone();
        (sent.event.classes.clone(), sent.event.source.clone(), class, Meaning { report, ..meaning })
    });
    assert_eq!(lie, truth);
}
