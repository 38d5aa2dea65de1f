//! The characters and players that a program plays from within the process. It is a host like any outside mind's.

use std::collections::BTreeMap;

use troupe_logic::Term;
use troupe_model::choice::Chosen;
use troupe_model::protocol::{
    BridgeToHost, HostHello, HostToBridge, HostToWorld, LinkId, PlayerToWorld, WorldToHost,
};
use troupe_model::{Command, Ending, HostKey, Id, LeasePass, Round, Trace};
use troupe_world::Input;

use super::{BRIDGE, Sim};

const KEY: HostKey = HostKey([u8::MAX; 16]);

#[derive(Clone)]
pub(super) struct OutsideHost {
    pub link: LinkId,
    pub from_world: Vec<WorldToHost>,
    pub from_bridge: Vec<BridgeToHost>,
    /// The turns that the world and the bridge have called.
    turns: (Option<Round>, Option<Round>),
    characters: BTreeMap<Id, Character>,
}

#[derive(Clone, Default)]
struct Character {
    pass: Option<LeasePass>,
    last_number: u64,
    /// What it is to do in the open turn.
    chosen: Option<Command>,
    /// Whether its last command has yet to have an outcome.
    is_busy: bool,
    /// The place that it was last shown.
    place: Option<Term>,
    unread: Vec<String>,
}

impl Sim {
    /// Call it before the first step.
    pub(crate) fn take_characters(&mut self, takes: Vec<Id>) {
        if takes.is_empty() {
            return;
        }
        let (link, characters) =
            (self.new_link(), takes.iter().map(|id| (id.clone(), Character::default())).collect());
        let (from_world, from_bridge, turns) = Default::default();
        self.outside = Some(OutsideHost { link, from_world, from_bridge, turns, characters });
        // It greets the world before Troupe's own host can, and so never has to take anybody from that.
        let (name, bridge, brings, only) = ("program".into(), BRIDGE.into(), Vec::new(), Vec::new());
        self.bridge.from_hosts.push((link, HostToBridge::Hello { key: KEY }));
        self.send(Input::Host(
            link,
            HostToWorld::Hello(HostHello { name, key: KEY, bridge, brings, takes, only }),
        ));
    }

    pub(crate) fn is_taken(&self, character: &Id) -> bool {
        self.taken(character).is_some()
    }

    pub(crate) fn is_busy(&self, character: &Id) -> bool {
        self.taken(character).is_some_and(|taken| taken.is_busy)
    }

    /// Sets a taken character's act for the open turn, in place of any other, or tells it why it has none.
    pub(crate) fn command(&mut self, character: &Id, chosen: Result<Chosen, String>) {
        let Some(taken) = self.taken_mut(character) else { return };
        let Chosen { act, meaning } = match chosen {
            Ok(chosen) => chosen,
            Err(reply) => return taken.unread.push(reply),
        };
        taken.chosen = taken.pass.clone().map(|pass| Command {
            pass,
            number: taken.last_number + 1,
            act,
            source: "outside".into(),
            mood: Default::default(),
            reason: String::new(),
            behaviour: Vec::new(),
            line: Default::default(),
            meaning,
            answers: None,
            depth: 0,
            note: Default::default(),
            trace: Trace::default(),
            follows: Trace::default(),
            reacts_to: None,
        });
    }

    /// Lets a player type as a script's player does. It joins as the open tick closes. The error is a sentence.
    pub(crate) fn admit(&mut self, name: &str) -> Result<LinkId, String> {
        let player = self.world.player_id(name)?;
        if let Some(link) = self.admitted.get(&player) {
            return Ok(*link);
        }
        let link = self.new_link();
        self.world.admit(link, name)?;
        self.players.insert(link, Vec::new());
        self.admitted.insert(player, link);
        Ok(link)
    }

    pub(crate) fn admitted(&self) -> impl Iterator<Item = &Id> {
        self.admitted.keys()
    }

    pub(crate) fn send_as_player(&mut self, name: &str, message: PlayerToWorld) -> Result<(), String> {
        let link = self.admit(name)?;
        self.send(Input::Player(link, message));
        Ok(())
    }

    /// What a taken character has witnessed, or an admitted player has been sent, since the last call.
    pub(crate) fn take_unread(&mut self, who: &Id) -> Vec<String> {
        match self.admitted.get(who) {
            Some(link) => self.read(*link),
            None => self.taken_mut(who).map(|taken| std::mem::take(&mut taken.unread)).unwrap_or_default(),
        }
    }

    /// Takes in what is waiting. Unless it `holds` its turn open, it then acts and ends it.
    pub(super) fn run_outside_host(&mut self, holds: bool) -> bool {
        let Some(host) = &mut self.outside else { return false };
        let is_busy = !(host.from_world.is_empty() && host.from_bridge.is_empty());
        for message in host.from_world.drain(..) {
            match message {
                WorldToHost::Grant(grant) if let Some(taken) = host.characters.get_mut(&grant.character) => {
                    taken.pass = Some(LeasePass { character: grant.character, epoch: grant.epoch, key: KEY });
                    taken.last_number = grant.last_number;
                }
                WorldToHost::Witnessed(witnessed) => {
                    let event = &witnessed.event;
                    for (id, taken) in
                        host.characters.iter_mut().filter(|(id, _)| witnessed.audience.contains(id))
                    {
                        taken.unread.extend((!event.text.is_empty()).then(|| event.text.to_string()));
                        taken.unread.extend(self.world.shown_to(id, event));
                    }
                }
                WorldToHost::Turn(round) => host.turns.0 = Some(round),
                _ => {}
            }
        }
        for message in host.from_bridge.drain(..) {
            match message {
                BridgeToHost::Outcome(outcome)
                    if let Some(taken) = host.characters.get_mut(&outcome.character) =>
                {
                    taken.is_busy &= outcome.number != taken.last_number;
                    if let Ending::Refused(why) = outcome.ending {
                        taken.unread.push(why);
                    }
                }
                BridgeToHost::Turn(round) => host.turns.1 = Some(round),
                _ => {}
            }
        }
        // As a player is, it is shown each place that it comes to.
        for (id, taken) in host.characters.iter_mut().filter(|_| holds) {
            let place = self.world.state().facts.value("in", id);
            if taken.place.as_ref() != place {
                taken.place = place.cloned();
                // Its own act of going may have shown the place already.
                let look = self.world.look(id);
                if !taken.unread.contains(&look) {
                    taken.unread.push(look);
                }
            }
        }
        let Some(round) = host.turns.0.filter(|_| !holds && host.turns.0 == host.turns.1) else {
            return is_busy;
        };
        host.turns = (None, None);
        for taken in host.characters.values_mut() {
            if let Some(command) = taken.chosen.take() {
                (taken.last_number, taken.is_busy) = (command.number, true);
                self.bridge.from_hosts.push((host.link, HostToBridge::Command(command)));
            }
        }
        self.bridge.from_hosts.push((host.link, HostToBridge::EndTurn(round)));
        self.to_world.push(Input::Host(host.link, HostToWorld::EndTurn(round)));
        true
    }

    fn taken(&self, character: &Id) -> Option<&Character> {
        self.outside.as_ref()?.characters.get(character)
    }

    fn taken_mut(&mut self, character: &Id) -> Option<&mut Character> {
        self.outside.as_mut()?.characters.get_mut(character)
    }
}
