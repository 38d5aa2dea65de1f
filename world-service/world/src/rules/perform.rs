//! Checks one act against its action, and makes it an event.

use std::collections::BTreeSet;
use std::sync::Arc;

use troupe_language::{Meaning, Order, ParamKind, Referent, Segment, Template, Wording, spaced};
use troupe_logic::{Bindings, Name, Term};
use troupe_model::text::{MAX_LINE_BYTES, clean, clean_name};
use troupe_model::{Act, Changes, Epoch, Event, Id, Mood, OwnCommand, Signature, Trace, payload};

use super::{Runtime, Situation};
use crate::compile::{Action, Case};
use crate::spec::Doer;
use crate::{EventRecord, Record};

/// Where an act came from, and what its event should say about that.
#[derive(Default, Clone)]
pub(crate) struct Origin {
    pub source: Name,
    pub trace: Trace,
    pub mood: Mood,
    pub manner: Name,
    pub reason: String,
    pub behaviour: Vec<Name>,
    pub line: Name,
    pub meaning: Option<Arc<Meaning>>,
    pub answers: Option<u64>,
    pub depth: u8,
    pub own: Option<OwnCommand>,
    pub epoch: Epoch,
    pub duration_ms: u32,
    pub is_driven: bool,
}

impl Origin {
    pub fn world() -> Self {
        Self { source: Event::WORLD, ..Self::default() }
    }

    pub fn player(trace: &Trace) -> Self {
        Self { source: Event::PLAYER, trace: trace.clone(), ..Self::default() }
    }

    pub fn mind(act: &Act) -> Self {
        let command = &act.command;
        Self {
            source: clean_name(&command.source),
            trace: command.trace.clone(),
            mood: command.mood.clone(),
            manner: clean_name(&act.manner),
            reason: clean(&command.reason),
            behaviour: command.behaviour.iter().map(clean_name).collect(),
            line: clean_name(&command.line),
            meaning: command.meaning.clone(),
            answers: command.answers,
            depth: command.depth,
            own: Some(OwnCommand { number: command.number, note: command.note.clone() }),
            epoch: command.pass.epoch,
            duration_ms: act.duration_ms,
            is_driven: act.is_driven,
        }
    }
}

impl<'a> Situation<'a> {
    /// A character's act as an order. The error is a refusal.
    pub fn order(&self, act: &Term) -> Result<Order, String> {
        let (name, args) = act.parts();
        let open =
            |action: &usize| matches!(self.compiled.actions[*action].by, Doer::Anyone | Doer::Characters);
        let action = self
            .compiled
            .action(name)
            .filter(open)
            .ok_or_else(|| format!("Characters have no action \"{}\" here.", clean(name)))?;
        let signature = &self.compiled.definitions.actions[action];
        let given = |param: &usize| args.get(*param).is_some_and(Term::is_ground);
        let complete = |wording: &Wording| wording.params().all(|param| given(&param));
        if args.len() > signature.params.len() || !signature.spoken_wordings().iter().any(complete) {
            return Err(format!("\"{name}\" does not take those arguments."));
        }
        let mut order = Order { action, args: vec![None; signature.params.len()] };
        for (index, arg) in args.iter().enumerate().filter(|(index, _)| given(index)) {
            order.args[index] = Some(match arg {
                Term::Text(text) if text.len() > MAX_LINE_BYTES => {
                    return Err(format!("Text is limited to {MAX_LINE_BYTES} bytes."));
                }
                Term::Text(text) => Term::Text(clean_name(text)),
                _ if payload::is_payload(arg) && arg.to_string().len() > payload::MAX_BYTES => {
                    return Err(format!("A payload is limited to {} bytes.", payload::MAX_BYTES));
                }
                _ => arg.clone(),
            });
        }
        Ok(order)
    }

    /// The first argument that is not what its parameter takes, or that `actor` cannot perceive.
    pub fn misfit(&self, actor: &Id, order: &Order) -> Option<&'a Name> {
        let params = self.compiled.definitions.actions[order.action].params.iter();
        let fits = |kind: &ParamKind, arg: &Term| match (kind, arg) {
            (ParamKind::Thing(class), Term::Atom(id)) => {
                self.state.perceives(actor, id) && self.is_a(id, class)
            }
            (ParamKind::Choice(choices), Term::Atom(word)) => choices.contains(word),
            (ParamKind::Way | ParamKind::Any | ParamKind::Word, Term::Atom(word)) => word.is_plain(),
            (ParamKind::Payload, _) => payload::is_payload(arg),
            (ParamKind::Text, Term::Text(text)) => !text.is_empty(),
            (ParamKind::Gesture, Term::Text(text)) => {
                Template::parse(text).is_ok_and(|gesture| !gesture.0.is_empty())
            }
            (ParamKind::Number, Term::Int(_)) => true,
            _ => false,
        };
        params
            .zip(&order.args)
            .find(|(param, arg)| arg.as_ref().is_some_and(|arg| !fits(&param.kind, arg)))
            .map(|(param, _)| &param.name)
    }

    /// Whether `actor` could do this now. The error is what to tell them if not.
    pub fn check(&self, actor: &Id, order: &Order) -> Result<(), String> {
        self.conditions(&self.compiled.actions[order.action], self.given(actor, order)?).map(drop)
    }

    /// As [`Self::check`], and its effects are not refused either.
    pub(super) fn would_succeed(&self, actor: &Id, order: &Order) -> bool {
        let action = &self.compiled.actions[order.action];
        let met = self.given(actor, order).and_then(|given| self.conditions(action, given));
        met.is_ok_and(|(case, mut bindings)| self.changes(&case.effects, &mut bindings).is_ok())
    }

    fn given(&self, actor: &Id, order: &Order) -> Result<Bindings, String> {
        if let Some(param) = self.misfit(actor, order) {
            return Err(self.phrasebook().refuse_absent(&param.to_lowercase()));
        }
        let params = self.compiled.definitions.actions[order.action].params.iter().zip(&order.args);
        Ok(params.fold(Bindings::default().with("Actor", actor), |given, (param, arg)| match arg {
            // The wrapper tells the narrator that this text is a template, which a player's never is.
            Some(arg) if param.kind == ParamKind::Gesture => {
                given.with(&param.name, Term::new("gesture", [arg.clone()]))
            }
            Some(arg) => given.with(&param.name, arg.clone()),
            None => given,
        }))
    }

    fn conditions<'b>(&self, action: &'b Action, given: Bindings) -> Result<(&'b Case, Bindings), String> {
        let actor = given.get("Actor").and_then(Term::as_atom);
        let reply = |template: &Template, bindings: &Bindings| {
            template.tell(self, actor, &as_told(&action.words, bindings))
        };
        if actor.is_some_and(|actor| {
            action.place.as_ref().is_some_and(|place| self.place_of(actor) != Some(place))
        }) {
            return Err(self.phrasebook().refuse_elsewhere());
        }
        if let Some(refusal) = action
            .refusals
            .iter()
            .find_map(|(when, template)| Some(reply(template, &self.first(when, &given)?)))
        {
            return Err(refusal);
        }
        let Some(bindings) = self.first(&action.condition, &given) else {
            // The last need that some attempt got as far as is the most telling.
            let unmet = action
                .needs
                .iter()
                .rev()
                .find_map(|need| Some(reply(&need.reply, &self.first(&need.unmet, &given)?)));
            return Err(unmet.unwrap_or_else(|| self.phrasebook().refuse_broken_rule()));
        };
        let bindings = match actor {
            Some(actor) if !self.is_in_reach(actor, action, &bindings) => {
                let reachable = |query| {
                    self.all(query, &given).into_iter().find(|found| self.is_in_reach(actor, action, found))
                };
                let mut so_far = given.clone();
                for need in &action.needs {
                    so_far = reachable(&need.met).ok_or_else(|| reply(&need.reply, &so_far))?;
                }
                so_far
            }
            _ => bindings,
        };
        action
            .cases
            .iter()
            .find_map(|case| Some((case, self.first(&case.when, &bindings)?)))
            .ok_or_else(|| self.phrasebook().refuse_broken_rule())
    }

    /// Whether a player could have named each argument that the needs have filled in for them. A key in a
    /// closed box is no more at hand for being left unsaid.
    fn is_in_reach(&self, actor: &Id, action: &Action, bindings: &Bindings) -> bool {
        let mut things = action.things.iter().filter_map(|name| bindings.get(name)?.as_atom());
        let is_beyond = |id: &Id| {
            id != actor
                && !self.state.perceives(actor, id)
                && (self.is_a(id, "thing") || self.is_a(id, "person"))
        };
        action.by == Doer::World || !things.any(is_beyond) || !self.state.is_player(actor)
    }

    /// Everyone and everything that a telling of this act could name.
    fn involved(&self, bindings: &Bindings) -> Vec<Id> {
        let mut involved = Vec::new();
        for (_, value) in bindings.iter() {
            involved.extend(value.as_atom().cloned());
            if let ("gesture", [Term::Text(text)]) = value.parts() {
                involved.extend(Template::parse(text).unwrap_or_default().segments().filter_map(|segment| {
                    match segment {
                        Segment::Mention(Referent::Id(id), _) => Some(id.clone()),
                        _ => None,
                    }
                }));
            }
        }
        involved
    }

    /// What the actor of `event` would read after it, if it were a player.
    pub fn shown_by(&self, event: &Event) -> Option<String> {
        let index = self.compiled.action(&event.act)?;
        let show = self.compiled.actions[index].show.as_ref()?;
        let args = self.compiled.definitions.actions[index].params.iter().zip(&event.args);
        let bindings =
            args.fold(Bindings::default(), |given, (param, arg)| given.with(&param.name, arg.clone()));
        self.shown(event.actor.as_ref()?, show, &bindings)
    }

    /// What a character reads in place of doing a player's act that only shows something, such as `look`.
    pub fn shown_instead(&self, actor: &Id, order: &Order) -> Option<String> {
        let action = &self.compiled.actions[order.action];
        let show =
            action.show.as_ref().filter(|_| action.by == Doer::Players && self.doer(actor) != action.by)?;
        let (_, bindings) = self.conditions(action, self.given(actor, order).ok()?).ok()?;
        self.shown(actor, show, &bindings)
    }

    /// What a player reads after an action that has a `show`.
    fn shown(&self, actor: &Id, show: &Name, bindings: &Bindings) -> Option<String> {
        Some(match show.as_str() {
            "inventory" => self.inventory(actor),
            "help" => self.help(),
            "who" => self.who(actor),
            "spots" => self.spots(actor),
            _ => self.describe(actor, bindings.get(show)?.as_atom()?),
        })
    }
}

impl Runtime {
    /// Does it, and returns what else a player who did it should read. The error is a refusal.
    pub fn perform(&mut self, actor: &Id, order: &Order, origin: Origin) -> Result<Option<String>, String> {
        let given = self.situation().given(actor, order)?;
        self.enact(order.action, given, Changes::default(), origin)
    }

    /// Commits only the beginning of an act that may yet fail. Nobody witnesses it, and it changes nothing.
    pub fn attempt(&mut self, actor: &Id, order: &Order, origin: Origin) -> Result<(), String> {
        let (situation, signature) = (self.situation(), &self.compiled.definitions.actions[order.action]);
        let (_, bindings) =
            situation.conditions(&self.compiled.actions[order.action], situation.given(actor, order)?)?;
        let event = Arc::new(Event {
            position: self.next_position(),
            tick: self.now,
            place: situation.place_of(actor).cloned().unwrap_or_default(),
            actor: Some(actor.clone()),
            act: signature.act.clone(),
            args: arguments(signature, &bindings),
            classes: vec![Event::ATTEMPT],
            source: origin.source,
            mood: origin.mood,
            manner: origin.manner,
            reason: origin.reason,
            behaviour: origin.behaviour,
            trace: origin.trace,
            ..Event::default()
        });
        self.record(Record::Event(Box::new(EventRecord {
            event,
            epoch: origin.epoch,
            duration_ms: origin.duration_ms,
            attempt: origin.own.map(|own| own.number),
            ..EventRecord::default()
        })));
        Ok(())
    }

    /// Refuses the character's open attempt, if it has one, since its driver can no longer confirm it.
    pub fn fail_attempt(&mut self, character: &Id) {
        if let Some((number, act)) =
            self.state.characters.get(character).and_then(|record| record.attempt.clone())
        {
            let reason = troupe_model::Verdict::UNCONFIRMED.into();
            self.record(Record::Refusal { character: character.clone(), number, act, reason });
        }
    }

    /// `also` is committed with the action's own changes.
    pub(super) fn enact(
        &mut self,
        action: usize,
        given: Bindings,
        also: Changes,
        origin: Origin,
    ) -> Result<Option<String>, String> {
        let compiled = self.compiled.clone();
        let (action, signature) = (&compiled.actions[action], &compiled.definitions.actions[action]);
        let situation = self.situation();
        let (case, mut bindings) = situation.conditions(action, given)?;
        let mut changes = situation.changes(&case.effects, &mut bindings)?;
        changes.removed.extend(also.removed);
        changes.added.extend(also.added);
        let actor = bindings.get("Actor").and_then(Term::as_atom).cloned();
        let reader = actor.as_ref().filter(|actor| situation.is_a(actor, "player"));

        // A mind must see its own act as an event, even one that makes no story.
        if !case.tell.is_empty() || !changes.is_empty() || origin.own.is_some() {
            let args = arguments(signature, &bindings);
            let bindings = as_told(&action.words, &bindings);
            let involved = situation.involved(&bindings);
            let centre = action.place.as_ref().filter(|_| actor.is_none()).or(actor.as_ref());
            let centre = centre.or_else(|| {
                involved.iter().find(|id| {
                    situation.state.witnesses(id).next().is_some() || situation.place_of(id).is_some()
                })
            });
            let before = centre.and_then(|centre| situation.place_of(centre)).cloned();
            let turn = action
                .trigger
                .as_ref()
                .and_then(|trigger| trigger.every)
                .map_or(self.state.seq, |every| self.now.0 / u64::from(every));
            let tell = case
                .tell
                .get((turn.wrapping_add(self.state.seed.0) % case.tell.len().max(1) as u64) as usize);
            let only_looks = action.show.is_some() && case.effects.is_empty();
            let scene = before.clone().filter(|_| tell.is_some() && !changes.is_empty());
            let puzzles = scene.map(|place| (situation.puzzles(&place), place));

            let mut record = self.apply_changes(changes, Some(BTreeSet::new()));
            let situation = self.situation();
            let mut audience: Vec<&Id> = match centre {
                _ if tell.is_none() => Vec::new(),
                Some(centre) => situation.state.witnesses(centre).collect(),
                None => situation.state.people().collect(),
            };
            audience.extend(&actor);
            audience.sort();
            let newcomers = record.sights.iter().filter(|sight| {
                tell.is_some() && centre.is_some_and(|centre| sight.appeared.contains(centre))
            });
            let newcomers: BTreeSet<&Id> = newcomers
                .flat_map(|sight| &sight.who)
                .filter(|id| audience.binary_search(id).is_err())
                .collect();
            audience.extend(&newcomers);
            audience.sort();
            audience.dedup();
            let text = tell.map_or_else(String::new, |tell| tell.tell(&situation, None, &bindings));
            let named =
                signature.params.iter().filter_map(|param| bindings.get(&param.name)?.as_atom()).chain(
                    involved.iter().filter(|_| signature.params.iter().any(|p| p.kind == ParamKind::Gesture)),
                );
            let target = named
                .into_iter()
                .find(|id| Some(*id) != actor.as_ref() && situation.is_a(id, "person"))
                .cloned();
            let tellings = audience.iter().filter_map(|player| {
                let arrive = case.arrive.as_ref().filter(|_| newcomers.contains(*player));
                let template = arrive.or(tell).filter(|_| {
                    (arrive.is_some() || involved.contains(player)) && situation.is_a(player, "player")
                })?;
                let own = if only_looks && reader == Some(player) {
                    String::new()
                } else {
                    template.tell(&situation, Some(player), &bindings)
                };
                let advice = action.target_advice.as_ref().filter(|_| target.as_ref() == Some(*player));
                Some(((*player).clone(), advice.iter().fold(own, |own, advice| format!("{own} {advice}"))))
            });
            record.tellings = tellings.collect();
            record.audience = audience.into_iter().cloned().collect();

            let is_spoken = tell.is_some() && Event::words_of(&signature.classes, &args).is_some();
            let mut event = Event {
                position: self.next_position(),
                seq: if tell.is_some() { self.state.seq + 1 } else { 0 },
                tick: self.now,
                place: before
                    .or_else(|| situation.place_of(centre?).cloned())
                    .unwrap_or_else(|| compiled.start.clone()),
                target,
                classes: [&signature.classes[..], &case.classes].concat(),
                actor: actor.clone(),
                act: signature.act.clone(),
                args,
                text,
                source: origin.source,
                mood: origin.mood,
                manner: origin.manner,
                reason: origin.reason,
                behaviour: origin.behaviour,
                line: origin.line,
                meaning: origin.meaning,
                answers: origin.answers.filter(|seq| *seq <= self.state.seq),
                depth: origin.depth,
                speech_ms: if is_spoken { origin.duration_ms } else { 0 },
                is_driven: is_spoken && origin.is_driven,
                feels: case.feels.clone(),
                target_feels: action.target_feels.clone(),
                trace: origin.trace,
            };
            event
                .classes
                .extend(puzzles.iter().flat_map(|(before, place)| situation.progress(place, before)));
            situation.hear(&mut event);
            record.event = Arc::new(event);
            let beyond_doors =
                if tell.is_some() { situation.beyond_doors(&record) } else { Default::default() };
            self.record(Record::Event(Box::new(EventRecord {
                own: origin.own,
                epoch: origin.epoch,
                duration_ms: origin.duration_ms,
                ..record
            })));
            self.tell_privately(beyond_doors);
        }
        Ok(reader
            .zip(action.show.as_ref())
            .and_then(|(reader, show)| self.situation().shown(reader, show, &bindings))
            .or_else(|| reader.and(action.advice.clone())))
    }
}

/// The arguments in order. Those left out are dropped from the end, and are `nothing` elsewhere.
fn arguments(signature: &Signature, bindings: &Bindings) -> Vec<Term> {
    let given = signature
        .params
        .iter()
        .rposition(|param| bindings.get(&param.name).is_some())
        .map_or(0, |last| last + 1);
    let values = signature.params[..given].iter().map(|param| match bindings.get(&param.name) {
        Some(gesture) if param.kind == ParamKind::Gesture => {
            gesture.args().first().unwrap_or(gesture).clone()
        }
        Some(value) => value.clone(),
        None => Term::atom("nothing"),
    });
    values.collect()
}

/// A `word` is told as it is spelt, even if somebody has it for an id.
fn as_told(words: &[Name], bindings: &Bindings) -> Bindings {
    let spelt = words.iter().filter_map(|name| Some((name, spaced(bindings.get(name)?.as_atom()?))));
    spelt.fold(bindings.clone(), |told, (name, word)| told.with(name, Term::text(word)))
}
