//! Shows the scene to any number of renderers, of which at most one drives each body.

mod filter;
mod performance;
mod sensing;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

pub(crate) use performance::Release;
use troupe_logic::{Fact, Name};
use troupe_model::interest::History;
use troupe_model::protocol::LinkId;
use troupe_model::render::{BridgeToRenderer, Entity, Hello, Perform, Report, Time, Viewpoint, appearance};
use troupe_model::text::clean;
use troupe_model::{
    Event, Id, Mood, Percept, Position, Shown, Tempo, Tick, TimeMode, Timeline, WorldInfo, digest,
};

use crate::account::account;
use crate::percept::{Senses, Tracks};
use crate::player_view::PlayerView;
use crate::scene::{SceneContext, perception};
use crate::time_of_day::time_of_day;

/// Times here are story time: the wall clock's milliseconds, less those spent paused.
#[derive(Clone, Default)]
pub(crate) struct Renderers {
    links: BTreeMap<LinkId, Renderer>,
    /// What renderers were last told. It is kept only while there are any.
    entities: BTreeMap<Id, Arc<Entity>>,
    /// Each character's mood, as last seen.
    pub moods: BTreeMap<Id, Mood>,
    performances: BTreeMap<Id, performance::Performance>,
    /// When each of those is over, or overdue.
    ends: BTreeSet<(u64, Id)>,
    senses: BTreeMap<Id, (LinkId, Senses)>,
    pub is_paused: bool,
    /// The latest tempo and timeline that the world has sent.
    pub tempo: Option<Tempo>,
    pub timeline: Option<Timeline>,
    /// The world's present tick.
    pub tick: Tick,
    /// The time that renderers were last told.
    time: Time,
    pub history: History<Arc<Event>>,
    /// 0 in lockstep, where nobody drives.
    tick_ms: u32,
    pub output: Output,
}

#[derive(Clone, Default)]
pub(crate) struct Output {
    /// Only [`Renderers::take_filtered`] takes these.
    messages: Vec<(LinkId, BridgeToRenderer)>,
    pub releases: Vec<(Id, Position, Release)>,
    pub percepts: Vec<(Id, Percept)>,
    pub warnings: Vec<String>,
}

/// A driver that hung is tried again after this, since one that only ever finishes has nothing to say.
const SECOND_CHANCE_MS: u64 = 30_000;

#[derive(Clone)]
struct Renderer {
    hello: Hello,
    performs: BTreeSet<Name>,
    sync: SyncState,
    /// When it let a deadline pass, if it has not been heard from since.
    hung_at: Option<u64>,
    /// The last performances that it drove, with whether it finished each itself.
    drove: VecDeque<(String, bool)>,
    tracks: Tracks,
    /// The players that the world has let it seat, by the numbers of its `join` requests.
    players: BTreeMap<u32, Id>,
    /// `None` if it is sent the whole scene.
    player_view: Option<PlayerView>,
}

#[derive(Clone, PartialEq)]
enum SyncState {
    Unwelcomed,
    NeedsSnapshot,
    Current,
}

impl Renderer {
    fn can(&self, instruction: &str) -> bool {
        self.performs.contains(instruction) || self.performs.contains("*")
    }
}

impl Renderers {
    pub fn is_empty(&self) -> bool {
        self.links.is_empty()
    }

    pub fn links(&self) -> Vec<LinkId> {
        self.links.keys().copied().collect()
    }

    pub fn hello(&self, link: LinkId) -> Option<&Hello> {
        self.links.get(&link).map(|renderer| &renderer.hello)
    }

    pub fn is_welcome(&self, link: LinkId) -> bool {
        self.links.get(&link).is_some_and(|renderer| renderer.sync != SyncState::Unwelcomed)
    }

    pub fn admit(&mut self, link: LinkId, hello: Hello) {
        let renderer = Renderer {
            performs: hello.performs.iter().cloned().collect(),
            sync: SyncState::Unwelcomed,
            hung_at: None,
            drove: VecDeque::new(),
            tracks: Tracks::default(),
            players: BTreeMap::new(),
            player_view: (hello.viewpoint == Viewpoint::Player).then(PlayerView::default),
            hello,
        };
        self.links.insert(link, renderer);
    }

    pub fn lose(&mut self, link: LinkId, now: u64) {
        if self.links.remove(&link).is_some() {
            self.relieve(link, now);
            self.entities.retain(|_, _| !self.links.is_empty());
        }
    }

    /// Marks one renderer, or with `None` all of them, as needing a new snapshot.
    pub fn resynchronise(&mut self, link: Option<LinkId>) {
        let current = self.links.iter_mut().filter(|(_, renderer)| renderer.sync == SyncState::Current);
        for (_, renderer) in current.filter(|(other, _)| link.is_none_or(|link| link == **other)) {
            renderer.sync = SyncState::NeedsSnapshot;
        }
        if link.is_none() {
            self.entities.clear();
            // The story may have gone back to before these performances began.
            let idle = self.performances.iter().filter(|(_, performance)| !performance.holds_body);
            for actor in idle.map(|(actor, _)| actor.clone()).collect::<Vec<_>>() {
                self.abort(&actor);
            }
        }
    }

    /// Whether a driver can be given nothing until the scene has been fetched.
    pub fn has_waiting_driver(&self) -> bool {
        let mut renderers = self.links.values();
        renderers.any(|renderer| renderer.sync != SyncState::Current && !renderer.hello.drives.is_empty())
    }

    /// Welcomes the renderers that are waiting, and sends the snapshots and the time that are owed.
    pub fn welcome_waiting(&mut self, view: SceneContext<'_>, info: &WorldInfo, now: u64) {
        self.tick_ms = if let TimeMode::RealTime { tick_ms } = info.time_mode { tick_ms } else { 0 };
        self.tell_time(view);
        let waiting = self.links.iter().filter(|(_, renderer)| renderer.sync != SyncState::Current);
        for link in waiting.map(|(link, _)| *link).collect::<Vec<_>>() {
            if self.entities.is_empty() {
                let ids = view.scene.facts.all("kind", 2).iter().filter_map(Fact::subject);
                self.entities = ids
                    .filter_map(|id| Some((id.clone(), view.entity(id, self.moods.get(id))?.into())))
                    .collect();
            }
            let Some(renderer) = self.links.get_mut(&link) else { continue };
            let is_new = std::mem::replace(&mut renderer.sync, SyncState::Current) == SyncState::Unwelcomed;
            let start = view
                .scene
                .facts
                .all(appearance::START, 1)
                .first()
                .and_then(Fact::subject)
                .cloned()
                .unwrap_or_default();
            let welcome = is_new.then(|| BridgeToRenderer::Welcome {
                moods: view.definitions.moods.clone(),
                tick_ms: self.tick_ms,
                start,
                viewpoint: renderer.hello.viewpoint,
                seed: digest(&[b"renderers", &info.seed.0.to_le_bytes()]) as u16,
            });
            let snapshot = BridgeToRenderer::Snapshot {
                entities: self.entities.values().cloned().collect(),
                paused: self.is_paused,
            };
            let under_way =
                self.performances.values().map(|performance| performance.told_to(link, renderer, now));
            let tempo = self.tempo.filter(|tempo| tempo.percent != Tempo::USUAL).map(BridgeToRenderer::Tempo);
            let time = tempo.into_iter().chain(self.timeline.map(BridgeToRenderer::Timeline));
            self.output.messages.extend(
                welcome
                    .into_iter()
                    .chain([snapshot])
                    .chain(time)
                    .chain([BridgeToRenderer::Time(self.time)])
                    .chain(under_way)
                    .map(|message| (link, message)),
            );
            if is_new && renderer.player_view.is_none() {
                self.warn_of_undriven(link, view);
            }
        }
    }

    fn tell_time(&mut self, view: SceneContext<'_>) {
        if self.links.is_empty() {
            return;
        }
        let time = time_of_day(&view.scene.facts, self.timeline.map_or(self.tick, |timeline| timeline.tick));
        let earlier = std::mem::replace(&mut self.time, time);
        if time != (Time { tick: time.tick, ..earlier }) {
            self.tell_all(BridgeToRenderer::Time(time));
        }
    }

    /// Sends the recent past, as the renderer's view and token allow.
    pub fn tell_history(&mut self, view: SceneContext<'_>, link: LinkId, number: u32) {
        let Some(renderer) = self.links.get(&link) else { return };
        let allowed = |event: &Arc<Event>| match account(view, event) {
            whole if renderer.hello.reads_mind_of(&whole.character) => whole,
            whole => Perform { reason: String::new(), ..whole },
        };
        let performs = match &renderer.player_view {
            Some(player_view) => player_view.history.items(),
            None => self.history.items().iter().map(allowed).collect(),
        };
        self.tell(link, BridgeToRenderer::History { number, performs });
    }

    fn warn_of_undriven(&mut self, link: LinkId, view: SceneContext<'_>) {
        for character in self.links[&link].hello.drives.clone().iter().filter(|claim| *claim != "*") {
            let why = match self.driver_of(character) {
                _ if !view.is_a(character, "character") => "there is no such character just now",
                Some(driver) if driver == link => continue,
                Some(_) => "another renderer does, for as long as it stays",
                None => "nobody drives in lockstep",
            };
            self.tell(
                link,
                BridgeToRenderer::warning("not_driver", format!("you do not drive {character}: {why}"), ""),
            );
        }
    }

    /// A character's driver: the first renderer to ask for it by name, or else the first to ask for all. A
    /// renderer with a player's view drives only the characters that it shows.
    pub fn driver_of(&self, character: &str) -> Option<LinkId> {
        self.first_to_ask(character, |renderer| renderer.hung_at.is_none())
    }

    /// The renderer that is given a character's attempts. It may be a driver that has missed a deadline,
    /// because the clock cannot take attempts over.
    pub fn attempter_of(&self, character: &str) -> Option<LinkId> {
        self.driver_of(character).or_else(|| self.first_to_ask(character, |_| true))
    }

    fn first_to_ask(&self, character: &str, is_able: impl Fn(&Renderer) -> bool) -> Option<LinkId> {
        let able = self.links.iter().filter(|(_, renderer)| {
            self.tick_ms > 0
                && renderer.sync == SyncState::Current
                && is_able(renderer)
                && renderer.player_view.as_ref().is_none_or(|view| view.shows(character))
        });
        let asking = |claim: &str| {
            able.clone().find(|(_, renderer)| renderer.hello.drives.iter().any(|own| own == claim))
        };
        asking(character).or_else(|| asking("*")).map(|(link, _)| *link)
    }

    /// Shows an event, after its changes are made. `is_ours` is true if a body on this bridge awaits it.
    pub fn show(&mut self, view: SceneContext<'_>, shown: &Shown, is_ours: bool, now: u64) {
        let event = &shown.event;
        self.history.record(event.interest(), event);
        self.tick = self.tick.max(event.tick);
        if let Some(actor) = event.actor.as_ref().filter(|_| !event.mood.is_empty()) {
            self.moods.insert(actor.clone(), event.mood.clone());
        }
        if !self.entities.is_empty() {
            let changed = shown.changes.iter().filter(|fact| perception(fact).is_none());
            let changed = changed.filter_map(Fact::subject).chain(&event.actor);
            // A change here can open a way from next door.
            let exits = view
                .scene
                .facts
                .with_first("exit", 3, &(&event.place).into())
                .iter()
                .filter(|_| !shown.changes.is_empty());
            self.update(
                view,
                changed
                    .chain([&event.place])
                    .chain(exits.filter_map(|exit| exit.args()[2].as_atom()))
                    .collect(),
            );
            self.begin(view, shown, is_ours, now);
        }
    }

    pub fn feel(&mut self, view: SceneContext<'_>, character: &Id, mood: &Mood) {
        self.moods.insert(character.clone(), mood.clone());
        if !self.entities.is_empty() {
            self.update(view, [character].into());
        }
    }

    fn update(&mut self, view: SceneContext<'_>, ids: BTreeSet<&Id>) {
        let (mut entities, mut removed) = (Vec::new(), Vec::new());
        for id in ids {
            match view.entity(id, self.moods.get(id)) {
                Some(entity) if self.entities.get(id).is_some_and(|old| **old == entity) => {}
                Some(entity) => {
                    self.entities.insert(id.clone(), entities.push_mut(Arc::new(entity)).clone());
                }
                None => removed.extend(self.entities.remove(id).map(|_| id.clone())),
            }
        }
        for id in &removed {
            self.moods.remove(id);
        }
        if !(entities.is_empty() && removed.is_empty()) {
            self.tell_all(BridgeToRenderer::Update { entities, removed });
        }
    }

    pub fn hear(&mut self, view: Option<SceneContext<'_>>, link: LinkId, report: Report, now: u64) {
        let Some(renderer) = self.links.get_mut(&link) else { return };
        if renderer.player_view.is_some() && renderer.hello.drives.is_empty() {
            // The usual warnings would say which ids exist.
            return self.tell(link, BridgeToRenderer::warning("not_driver", "you drive nobody", ""));
        }
        renderer.hung_at = None;
        match report {
            Report::Progress { id } => self.extend(link, &id, now),
            Report::Finished { id, failure } => self.finish(link, &id, failure),
            Report::Warning(warning) => {
                let said = format!(
                    "the renderer \"{}\" says: {} {}",
                    renderer.hello.name, warning.code, warning.message
                );
                self.output.warnings.push(clean(&said));
                self.give_up(link, &warning.id, now);
            }
            Report::Sense { poses, readings } => {
                if let Some(view) = view {
                    self.sense(view, link, poses, readings, now);
                }
            }
        }
    }

    pub fn next_wake_ms(&self) -> Option<u64> {
        let percepts = self.senses.values().filter_map(|(_, senses)| senses.next_wake_ms());
        percepts.chain(self.ends.first().map(|(end, _)| *end)).min()
    }

    pub fn wake(&mut self, now: u64) {
        for renderer in self.links.values_mut() {
            renderer.hung_at.take_if(|since| *since + SECOND_CHANCE_MS <= now);
        }
        self.expire(now);
        self.senses.retain(|character, (_, senses)| {
            self.output
                .percepts
                .extend(senses.changes(now).into_iter().map(|percept| (character.clone(), percept)));
            !senses.is_empty()
        });
    }

    pub fn tell(&mut self, link: LinkId, message: BridgeToRenderer) {
        self.output.messages.push((link, message));
    }

    pub fn tell_all(&mut self, message: BridgeToRenderer) {
        let current = self.links.iter().filter(|(_, renderer)| renderer.sync == SyncState::Current);
        self.output.messages.extend(current.map(|(link, _)| (*link, message.clone())));
    }
}
