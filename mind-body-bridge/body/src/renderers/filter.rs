//! The one way out to renderers: each message passes here, and is cut to its renderer's view.

use std::collections::{BTreeMap, BTreeSet};

use troupe_model::protocol::LinkId;
use troupe_model::render::{BridgeToRenderer, Viewpoint};
use troupe_model::{Id, Shown};

use super::Renderers;
use crate::RequestId;
use crate::player_view::{PlayerContext, PlayerView, SightChange};
use crate::scene::{Scene, perception};

impl Renderers {
    /// Records the player that the world has accepted in a seat, or with `None`, that they have left.
    pub fn set_player(&mut self, seat: RequestId, player: Option<Id>) {
        let Some(renderer) = self.links.get_mut(&seat.renderer) else { return };
        match player {
            Some(player) => renderer.players.insert(seat.number, player),
            None => renderer.players.remove(&seat.number),
        };
        if renderer.player_view.is_some() {
            self.set_viewpoint(seat.renderer, Viewpoint::Player);
        }
    }

    pub fn set_viewpoint(&mut self, link: LinkId, viewpoint: Viewpoint) {
        let Some(renderer) = self.links.get_mut(&link) else { return };
        renderer.hello.viewpoint = viewpoint;
        renderer.player_view = (viewpoint == Viewpoint::Player).then(PlayerView::default);
        self.resynchronise(Some(link));
    }

    /// Takes the messages that wait for renderers. Call it before the scene changes, and with each event
    /// just after that has been shown.
    pub fn take_filtered(
        &mut self,
        scene: Option<&Scene>,
        shown: Option<&Shown>,
    ) -> Vec<(LinkId, BridgeToRenderer)> {
        let mut messages = std::mem::take(&mut self.output.messages);
        let mut filtered = Vec::new();
        if messages.is_empty() && shown.is_none() {
            return filtered;
        }
        let (shifts, still, changed) =
            (shown.map(shifts).unwrap_or_default(), SightChange::default(), changed(&messages));
        messages.retain_mut(|(link, message)| {
            let Some(renderer) = self.links.get(link) else { return false };
            if let BridgeToRenderer::Perform(perform) = message
                && !renderer.hello.reads_mind_of(&perform.character)
            {
                perform.reason.clear();
            }
            true
        });
        let (mut views, empty) = (BTreeMap::new(), Scene::default());
        let scene = scene.unwrap_or(&empty);
        // If the scene is unchanged, only the views that are sent something need any work.
        let addressed: Option<BTreeSet<LinkId>> =
            (shown.is_none() && changed.is_empty()).then(|| messages.iter().map(|(link, _)| *link).collect());
        for (link, renderer) in &mut self.links {
            if addressed.as_ref().is_some_and(|addressed| !addressed.contains(link)) {
                continue;
            }
            let Some(view) = &mut renderer.player_view else { continue };
            let player = renderer.players.values().next_back();
            let shift = player.and_then(|player| shifts.get(player)).unwrap_or(&still);
            let context = PlayerContext {
                scene,
                entities: &self.entities,
                player,
                knowledge: scene.knowledge(player),
                shift,
            };
            filtered.extend(view.update(&context, &changed).map(|update| (*link, update)));
            views.insert(*link, (view, context));
        }
        for (link, message) in messages {
            let message = match views.get_mut(&link) {
                Some((view, context)) => for_player(view, context, message, shown),
                None => Some(message),
            };
            filtered.extend(message.map(|message| (link, message)));
        }
        filtered
    }
}

/// Every kind of message is named, so that a new kind cannot reach a player unconsidered.
fn for_player(
    view: &mut PlayerView,
    context: &PlayerContext<'_>,
    message: BridgeToRenderer,
    shown: Option<&Shown>,
) -> Option<BridgeToRenderer> {
    use BridgeToRenderer as M;
    match message {
        M::Welcome { moods, tick_ms, viewpoint, seed, .. } => {
            Some(M::Welcome { moods, tick_ms, start: Id::default(), viewpoint, seed })
        }
        M::Snapshot { paused, .. } => Some(M::Snapshot { entities: view.snapshot(context), paused }),
        M::Perform(whole) => {
            let witnessed = shown
                .zip(context.player)
                .and_then(|(shown, player)| Some((&*shown.event, shown.readers.get(player)?.as_str())));
            view.perform(context, *whole, witnessed).map(|perform| M::Perform(perform.into()))
        }
        M::Cancel { ref id, .. } => view.is_watching(id).then_some(message),
        // The view makes its own updates. The others are for a director.
        M::Update { .. } | M::Offers { .. } | M::GaveUp { .. } | M::Inspected { .. } => None,
        // The history is already the view's own.
        M::History { .. }
        | M::Time(_)
        | M::Warning(_)
        | M::Answer { .. }
        | M::Told { .. }
        | M::Choices { .. }
        | M::Paused(_)
        | M::Tempo(_)
        | M::Timeline(_) => Some(message),
    }
}

/// The entities that these messages update. Each update goes to every renderer.
fn changed(messages: &[(LinkId, BridgeToRenderer)]) -> BTreeSet<Id> {
    let mut changed = BTreeSet::new();
    for (_, message) in messages {
        if let BridgeToRenderer::Update { entities, removed } = message {
            changed.extend(entities.iter().map(|entity| &entity.id).chain(removed).cloned());
        }
    }
    changed
}

/// How an event has changed each player's sight.
fn shifts(shown: &Shown) -> BTreeMap<&Id, SightChange<'_>> {
    let mut shifts = BTreeMap::<_, SightChange<'_>>::new();
    for (player, id) in shown.changes.added.iter().filter_map(perception) {
        shifts.entry(player).or_default().appeared.insert(id);
    }
    for (player, id) in shown.changes.removed.iter().filter_map(perception) {
        shifts.entry(player).or_default().vanished.insert(id);
    }
    shifts
}
