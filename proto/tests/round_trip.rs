//! Every message comes back from its bytes unchanged.

use std::fmt::Debug;
use std::sync::Arc;

use prost::Message;
use troupe_language::{Param, Part, Phrasebook, Wording};
use troupe_logic::{Fact, Name, Ontology, Query, Term, Theory, parse_clauses};
use troupe_model::operator::*;
use troupe_model::protocol::*;
use troupe_model::*;
use troupe_proto::{Batched, Wire};

const SEEDS: u64 = 200;

/// Compares by `Debug`, since a primer has no `PartialEq`, and by bytes, since a key has no `Debug`.
fn check<T: Wire<Proto: Message + Default> + Debug>(make: impl Fn(&mut Maker) -> T) {
    for seed in 0..SEEDS {
        let sent = make(&mut Maker(Seed(seed).dice("wire")));
        let bytes = sent.to_proto().encode_to_vec();
        let received = T::from_proto(Message::decode(&*bytes).unwrap()).unwrap();
        assert_eq!(format!("{received:?}"), format!("{sent:?}"), "seed {seed}");
        assert_eq!(received.to_proto().encode_to_vec(), bytes, "seed {seed}");
    }
}

fn check_link<T: Batched + Wire<Proto: Message + Default> + Debug + Clone>(make: impl Fn(&mut Maker) -> T) {
    check(&make);
    let mut maker = Maker(Seed(0).dice("batch"));
    let sent: Vec<T> = (0..SEEDS).map(|_| make(&mut maker)).collect();
    let received: Vec<T> = T::pack(sent.clone())
        .into_iter()
        .flat_map(|batch| T::unpack(Message::decode(&*batch.encode_to_vec()).unwrap()).unwrap())
        .collect();
    assert_eq!(format!("{received:?}"), format!("{sent:?}"));
}

#[test]
fn play() {
    check_link(|m| match m.below(4) {
        0 => PlayerToWorld::Join {
            name: m.text(),
            resume_after: m.maybe(Maker::position),
            claim: match m.below(4) {
                0 => Claim::Open,
                1 => Claim::Private,
                2 => Claim::Secret(Secret(format!("s{}", m.number()))),
                _ => Claim::Token,
            },
        },
        1 => PlayerToWorld::ListChoices,
        2 => PlayerToWorld::Choose {
            number: m.number(),
            picked: choice::Picked { id: m.text(), fill: vec![m.text()] },
            trace: m.trace(),
        },
        _ => PlayerToWorld::Line { number: m.number(), text: m.text(), trace: m.trace() },
    });
    check_link(|m| match m.below(4) {
        0 => WorldToPlayer::Welcome { name: m.text(), last_number: m.number() },
        1 => WorldToPlayer::Text {
            text: m.text().into(),
            position: m.position(),
            answers: m.maybe(|m| m.number().max(1)),
        },
        2 => WorldToPlayer::Choices(vec![choice::Choice {
            id: m.text(),
            label: m.text(),
            kind: if m.below(2) == 0 { choice::ChoiceKind::Do } else { choice::ChoiceKind::Say },
            blanks: vec![m.text()],
        }]),
        _ => WorldToPlayer::Done {
            number: m.number(),
            refused: m.below(2) == 0,
            awaits: m.maybe(|m| m.number().max(1)),
        },
    });
}

fn inquiry(m: &mut Maker) -> portrait::Inquiry {
    let name = |m: &mut Maker| m.maybe(Maker::name).filter(|name| !name.is_empty());
    let interview = m.maybe(|m| troupe_model::recollection::Interview {
        words: "what happened?".into(),
        listener: name(m),
        ..Default::default()
    });
    portrait::Inquiry { character: m.name(), not: name(m), interview }
}

fn inspected(m: &mut Maker) -> Inspected {
    let portrait =
        portrait::Portrait { character: m.name(), name: m.text(), mood: m.mood(), ..Default::default() };
    Inspected { ticket: m.number(), result: m.maybe(|_| Box::new(portrait.clone())).ok_or(m.text()) }
}

#[test]
fn host_minds() {
    check_link(|m| match m.below(9) {
        7 => HostToWorld::Inspected(inspected(m)),
        4 => HostToWorld::Drain,
        5 => HostToWorld::Release(m.pass()),
        6 => HostToWorld::Reached(m.tick()),
        0 => HostToWorld::Hello(HostHello {
            name: m.text(),
            key: m.key(),
            bridge: m.text(),
            brings: m.some(|m| (m.name(), m.spec_json())),
            takes: m.some(Maker::name),
            only: Vec::new(),
        }),
        1 => HostToWorld::Ask { pass: m.pass(), question: m.term() },
        2 => HostToWorld::Save { pass: m.pass(), checkpoint: m.checkpoint() },
        3 => HostToWorld::Fault { pass: m.pass(), error: m.text() },
        _ => HostToWorld::EndTurn(m.round()),
    });
    check_link(|m| match m.below(10) {
        8 => WorldToHost::Inspect(m.number(), inquiry(m)),
        7 => WorldToHost::HandOver(m.name()),
        0 => WorldToHost::WorldInfo(m.world_info()),
        1 => WorldToHost::Grant(Grant {
            character: m.name(),
            epoch: m.epoch(),
            spec_json: m.spec_json(),
            last_number: m.number(),
            checkpoint: m.maybe(Maker::checkpoint),
            was_away: m.below(2) == 0,
            given: m.some(Maker::term),
        }),
        2 => WorldToHost::Witnessed(m.witnessed()),
        3 => WorldToHost::CaughtUp,
        4 => WorldToHost::Revoke(m.name()),
        5 => WorldToHost::Answer(m.answer()),
        6 => WorldToHost::Clock { tick: m.tick(), position: m.position() },
        _ => WorldToHost::Turn(m.round()),
    });
}

#[test]
fn host_bodies() {
    check_link(|m| match m.below(7) {
        4 => BridgeToWorld::Inspect(m.number(), inquiry(m)),
        5 => {
            let engine_requests =
                [EngineRequest::Step, EngineRequest::Speed(m.number() as u32), EngineRequest::Seek(m.tick())];
            BridgeToWorld::EngineRequest {
                ticket: m.number(),
                sender: m.name(),
                number: m.number(),
                request: m.one_of(&engine_requests),
            }
        }
        0 if m.below(2) == 0 => BridgeToWorld::Finished(m.name()),
        0 => BridgeToWorld::Hello { name: m.text() },
        2 => m.maybe(Maker::tick).map_or(BridgeToWorld::Spectate, BridgeToWorld::Reached),
        3 => BridgeToWorld::Direct(DirectionRequest {
            ticket: m.number(),
            director: m.name(),
            number: m.number(),
            character: m.name(),
            text: m.text(),
            trace: m.trace(),
        }),
        1 => BridgeToWorld::Act(Act {
            command: m.command(),
            manner: m.name(),
            duration_ms: m.number() as u32,
            is_driven: m.below(2) == 0,
        }),
        _ => BridgeToWorld::EndTurn(m.round()),
    });
    check_link(|m| match m.below(15) {
        14 => WorldToBridge::History(vec![m.event(), m.event()]),
        13 => WorldToBridge::Clock(m.tick()),
        8 => WorldToBridge::Inspected(inspected(m)),
        9 => WorldToBridge::Tempo(Tempo { percent: m.number() as u32, tick_ms: 1 + m.below(2000) as u32 }),
        10 => WorldToBridge::Timeline(Timeline { tick: m.tick(), first: m.tick(), last: m.tick() }),
        11 => WorldToBridge::Excuse(m.round(), m.some(|m| m.key().id())),
        7 => WorldToBridge::Revoked(m.some(Maker::text)),
        4 => WorldToBridge::Directed { ticket: m.number(), result: m.maybe(Maker::position).ok_or(m.text()) },
        5 => WorldToBridge::Facts { facts: m.some(Maker::fact), last: m.below(2) == 0 },
        6 => WorldToBridge::Shown(Shown {
            event: m.event(),
            changes: Changes { removed: m.some(Maker::fact), added: m.some(Maker::fact) },
            duration_ms: m.number() as u32,
            readers: m.some(|m| (m.name(), m.text())).into_iter().collect(),
        }),
        0 => WorldToBridge::WorldInfo(m.world_info()),
        1 => WorldToBridge::Lease(Lease {
            character: m.name(),
            epoch: m.epoch(),
            host: m.key().id(),
            body: m.name(),
            last: m.maybe(Maker::receipt),
            is_driven: m.below(2) == 0,
            tick: m.maybe(Maker::tick),
        }),
        2 => WorldToBridge::Revoke(m.name()),
        3 => WorldToBridge::Receipt { character: m.name(), epoch: m.epoch(), receipt: m.receipt() },
        _ => WorldToBridge::Turn(m.round()),
    });
}

#[test]
fn drive() {
    check_link(|m| match m.below(4) {
        0 => HostToBridge::Hello { key: m.key() },
        2 => HostToBridge::Offers {
            character: m.name(),
            offers: m.offers(),
            direction_status: DirectionStatus {
                heard: m.position(),
                refusals: m.some(|m| (m.position(), m.text())),
            },
        },
        1 => HostToBridge::Command(m.command()),
        _ => HostToBridge::EndTurn(m.round()),
    });
    check_link(|m| match m.below(5) {
        0 => BridgeToHost::Welcome { bridge: m.text() },
        3 => BridgeToHost::Begun(m.name()),
        2 => BridgeToHost::Attend { character: m.name(), attending: m.below(2) == 0 },
        1 => {
            let endings = [Ending::Finished, Ending::CutShort, Ending::Refused(m.text()), Ending::Fenced];
            BridgeToHost::Outcome(Outcome {
                character: m.name(),
                epoch: m.epoch(),
                number: m.number(),
                position: m.position(),
                ending: m.one_of(&endings),
            })
        }
        _ => BridgeToHost::Turn(m.round()),
    });
}

#[test]
fn direct() {
    check_link(|m| match m.below(2) {
        0 => DirectorToBridge::Hello { director: m.name(), character: m.name() },
        _ => DirectorToBridge::Direct { number: m.number(), text: m.text(), trace: m.trace() },
    });
    check_link(|m| match m.below(5) {
        0 => BridgeToDirector::Welcome { name: m.text(), moods: m.mood() },
        1 => BridgeToDirector::Answer { number: m.number(), refusal: m.maybe(Maker::text) },
        2 => BridgeToDirector::GaveUp { number: m.number(), reason: m.text() },
        3 => BridgeToDirector::Story { tick: m.tick(), text: m.text() },
        _ => BridgeToDirector::Offers(m.offers()),
    });
}

#[test]
fn the_readers_calls() {
    check(Maker::term);
    check(Maker::answer);
    check(|m| Page { events: m.some(Maker::event), position: m.position(), finished: m.below(2) == 0 });
    check(|m| WorldStatus {
        position: m.position(),
        tick: m.tick(),
        cast: m.some(|m| CharacterStatus {
            character: m.name(),
            epoch: m.epoch(),
            host: m.maybe(Maker::text),
            parked: m.maybe(Maker::text),
        }),
        players: m.some(Maker::name),
        waiting_for: m.some(Maker::text),
        hosts: m.some(|m| HostStatus {
            name: m.text(),
            bridge: m.text(),
            ticks_behind: m.maybe(Maker::number),
            is_draining: m.below(2) == 0,
        }),
        bridges: m.some(Maker::text),
        muted: m.some(Maker::name),
        is_pushed: m.below(2) == 0,
        store: StoreStatus {
            writer: m.text(),
            epoch: m.number(),
            start: m.position(),
            snapshot: m.position(),
        },
    });
}

/// Makes seeded values.
struct Maker(Dice);

impl Maker {
    fn below(&mut self, bound: usize) -> usize {
        self.0.below(bound)
    }

    fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn some<T>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.below(4)).map(|_| make(self)).collect()
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (self.below(2) == 0).then(|| make(self))
    }

    fn number(&mut self) -> u64 {
        let any = self.below(1 << 20) as u64;
        self.one_of(&[0, any, any << 40, u64::MAX])
    }

    fn position(&mut self) -> Position {
        Position(self.number())
    }

    fn tick(&mut self) -> Tick {
        Tick(self.number())
    }

    fn epoch(&mut self) -> Epoch {
        Epoch(self.number())
    }

    fn round(&mut self) -> Round {
        Round { tick: self.tick(), position: self.position() }
    }

    fn text(&mut self) -> String {
        self.some(|m| m.one_of(&["ada", "Eye", " ", "\n", "\0", "é", "🎭", "\"", "[]"])).concat()
    }

    fn name(&mut self) -> Name {
        self.text().into()
    }

    fn spec_json(&mut self) -> SpecJson {
        SpecJson(self.text().into())
    }

    fn trace(&mut self) -> Trace {
        let parent = self.maybe(|m| format!("00-{:032x}-{:016x}-01", m.number(), m.number()));
        let state = self.maybe(|m| format!("lab={}, team=puppets", m.number()));
        Trace::new(&parent.unwrap_or_default(), &state.unwrap_or_default())
    }

    fn meaning(&mut self) -> troupe_language::Meaning {
        let mut sentence = || troupe_language::Meaning {
            intent: self.name(),
            to: self.maybe(Self::name),
            about: vec![self.name()],
            content: self.maybe(|m| Term::new("in", [Term::Atom(m.name()), Term::var("_")])),
            is_denied: self.number().is_multiple_of(2),
            also: Vec::new(),
            is_given: self.number().is_multiple_of(2),
            report: self.maybe(|m| troupe_language::Report {
                tick: m.number(),
                place: m.maybe(Self::name),
                teller: m.maybe(Self::name),
                target: m.maybe(Self::name),
                importance: (m.number() % 101) as u8,
                merit: (m.number() % 100) as i8 - 50,
                is_secret: m.number().is_multiple_of(2),
                names: vec![(m.name(), m.name())],
            }),
        };
        troupe_language::Meaning { also: vec![sentence()], ..sentence() }
    }

    fn mood(&mut self) -> Mood {
        self.some(|m| (m.name(), m.number() as i32)).into_iter().collect()
    }

    fn term(&mut self) -> Term {
        self.term_within(3)
    }

    fn term_within(&mut self, depth: usize) -> Term {
        match self.below(if depth == 0 { 3 } else { 6 }) {
            0 => Term::var(self.one_of(&["_", "Who", "_Été2"])),
            1 => Term::Int(self.number() as i64),
            2 => Term::text(self.text()),
            _ => Term::new(self.name(), self.some(|m| m.term_within(depth - 1))),
        }
    }

    fn fact(&mut self) -> Fact {
        Fact::new(self.name(), self.some(Self::term).into_iter().filter(Term::is_ground))
    }

    fn offers(&mut self) -> Box<Offers> {
        let [deeds, remarks, destinations, manners] =
            [(); 4].map(|()| self.some(|m| Offer { direction: m.text(), label: m.text(), icon: m.text() }));
        let constraints =
            self.some(|m| Constraint { text: m.text(), is_own: m.below(2) == 0, until: m.maybe(Self::tick) });
        let (mood, autonomy, readings) = (self.mood(), self.one_of(&Autonomy::ALL), self.some(Self::text));
        let traits = self.some(|m| troupe_model::Trait {
            path: m.text(),
            label: m.text(),
            value: m.text(),
            choices: m.some(Self::text),
            range: (-3, 7),
        });
        Box::new(Offers {
            mood,
            autonomy,
            deeds,
            remarks,
            destinations,
            manners,
            constraints,
            readings,
            traits,
        })
    }

    fn steps(&mut self, room: usize) -> Vec<Step> {
        self.some(|m| match m.below(if room == 0 { 6 } else { 8 }) {
            0 => Step::Act(vec![m.term(), m.term()]),
            1 => Step::Call { name: m.name(), with: m.some(|m| ("Hint".into(), m.term())) },
            2 => Step::Voiced { class: m.name(), acts: vec![m.term()] },
            3 => Step::Become(m.some(Self::name)),
            4 => Step::Go { to: m.term(), covered: m.number() as u32 },
            5 => Step::Roam(Query::new(m.term())),
            6 => {
                Step::If { when: Query::new(m.term()), then: m.steps(room - 1), otherwise: m.steps(room - 1) }
            }
            _ => Step::Await {
                on: m.some(Self::term),
                ticks: m.number() as u32,
                then: m.steps(room - 1),
                otherwise: m.steps(room - 1),
            },
        })
    }

    fn behaviour(&mut self) -> Arc<Behaviour> {
        Arc::new(Behaviour {
            id: self.name(),
            classes: self.some(Self::name),
            on: self.some(Self::term),
            when: Query::new(self.term()),
            mood: self.mood(),
            feels: self.mood(),
            binding: self.below(101) as i32,
            rest: self.number() as u32,
            steps: self.steps(2),
        })
    }

    fn answer(&mut self) -> Answer {
        Answer {
            character: self.name(),
            question: self.term(),
            position: self.position(),
            version: self.number() as i64,
            annotations: self.some(|m| {
                let (id, what, feels) = (m.name(), m.term(), m.mood());
                Arc::new(Annotation { id, what, feels, behaviours: m.some(Self::behaviour) })
            }),
        }
    }

    fn event(&mut self) -> Arc<Event> {
        Arc::new(Event {
            position: self.position(),
            seq: self.number(),
            tick: self.tick(),
            place: self.name(),
            actor: self.maybe(Self::name),
            act: self.name(),
            args: self.some(Self::term),
            target: self.maybe(Self::name),
            classes: self.some(Self::name),
            text: self.text(),
            source: self.name(),
            mood: self.mood(),
            manner: self.name(),
            behaviour: self.some(Self::name),
            line: self.name(),
            reason: self.text(),
            feels: self.mood(),
            target_feels: self.mood(),
            meaning: self.maybe(Self::meaning).map(Into::into),
            answers: self.maybe(|m| m.number().max(1)),
            depth: self.number() as u8,
            speech_ms: self.number() as u32,
            is_driven: self.below(2) == 0,
            trace: self.trace(),
        })
    }

    fn witnessed(&mut self) -> Witnessed {
        Witnessed {
            event: self.event(),
            audience: self.some(Self::name),
            sights: self.some(|m| Sight {
                who: m.some(Self::name),
                appeared: m.some(Self::name),
                vanished: m.some(Self::name),
                changes: Changes { removed: m.some(Self::fact), added: m.some(Self::fact) },
            }),
            own: self.maybe(|m| OwnCommand { number: m.number(), note: m.text().into() }),
        }
    }

    fn key(&mut self) -> HostKey {
        HostKey(std::array::from_fn(|_| self.below(256) as u8))
    }

    fn pass(&mut self) -> LeasePass {
        LeasePass { character: self.name(), epoch: self.epoch(), key: self.key() }
    }

    fn checkpoint(&mut self) -> Checkpoint {
        Checkpoint { position: self.position(), data: self.some(|m| m.below(256) as u8) }
    }

    fn command(&mut self) -> Command {
        Command {
            pass: self.pass(),
            number: self.number(),
            act: self.term(),
            source: self.name(),
            mood: self.mood(),
            reason: self.text(),
            behaviour: self.some(Self::name),
            line: self.name(),
            note: self.text().into(),
            trace: self.trace(),
            follows: Trace::new(self.trace().parent(), ""),
            meaning: self.maybe(Self::meaning).map(Into::into),
            answers: self.maybe(|m| m.number().max(1)),
            depth: self.number() as u8,
            reacts_to: self.maybe(|m| Position(m.number().max(1))),
        }
    }

    fn receipt(&mut self) -> Receipt {
        let done = Verdict::Done { duration_ms: self.number() as u32 };
        let verdicts = [done, Verdict::Refused(self.text()), Verdict::Fenced];
        let verdict = self.one_of(&verdicts);
        Receipt { number: self.number(), position: self.position(), tick: self.tick(), verdict }
    }

    fn signature(&mut self) -> Signature {
        let kinds = ["door", "text", "gesture", "way", "number", "up|down", "any"];
        let params = self.some(|m| Param { name: m.name(), kind: m.one_of(&kinds).into() });
        let part = |m: &mut Self| match m.below(4) {
            param if param < params.len() => Part::Param(param),
            _ => Part::Word(m.name()),
        };
        let wordings = self.some(|m| Wording(m.some(part)));
        let recounts = self.some(|m| troupe_model::Recount {
            subject: Wording(m.some(part)),
            phrase: Wording(m.some(part)),
        });
        let (act, classes, takes_ms) = (self.name(), self.some(Self::name), self.number() as u32);
        let last_resorts = self.some(|m| Wording(m.some(part)));
        Signature { act, params, classes, wordings, last_resorts, takes_ms, recounts }
    }

    fn world_info(&mut self) -> WorldInfo {
        let mut theory = Theory::new(Ontology::new(self.some(|m| (m.name(), m.some(Self::name)))));
        let (clauses, _) = parse_clauses("near(X, X). near(X, Y) :- in(X, P), not far(Y, P). lit(hall).");
        for (clause, _) in self.some(|m| m.one_of(&clauses)) {
            theory.add(clause);
        }
        let definitions = Definitions {
            theory,
            moods: self.mood(),
            tempers: self.some(|m| (m.name(), m.mood())).into_iter().collect(),
            topics: self.some(Self::name),
            percepts: self.some(Self::name),
            actions: self.some(Self::signature),
            mood_for: self.some(|m| (m.name(), m.name())).into_iter().collect(),
            phrasebook: Phrasebook(self.some(|m| (m.name(), m.text())).into_iter().collect()),
            colours: self.some(Self::name),
            ids: self.some(Self::name).into_iter().collect(),
            words: self.some(Self::name).into_iter().collect(),
        };
        let time_modes = [TimeMode::Lockstep, TimeMode::RealTime { tick_ms: self.number() as u32 }];
        WorldInfo {
            seed: Seed(self.number()),
            time_mode: self.one_of(&time_modes),
            definitions: Arc::new(definitions),
            stock: self.spec_json(),
            bodies: self.spec_json(),
        }
    }
}
