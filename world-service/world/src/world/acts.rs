//! Characters' acts, as bridges hand them in: fenced, numbered, and done once.

use troupe_model::protocol::{BridgeToWorld, Dismissal, LinkId, WorldToBridge};
use troupe_model::text::clean;
use troupe_model::{Act, Event, Pace, Receipt, Verdict};

use super::{Delivery, World, out_of_turn};
use crate::Record;
use crate::story::Origin;

impl World {
    pub(super) fn hear_bridge(&mut self, link: LinkId, message: BridgeToWorld) -> Result<(), Dismissal> {
        match (message, self.cast.bridge_name(link).is_some()) {
            (BridgeToWorld::Hello { name }, false) => self.welcome_bridge(link, clean(&name))?,
            (BridgeToWorld::Act(act), true) if self.options.pace == Pace::Lockstep => {
                self.hold_act(link, act)
            }
            (BridgeToWorld::Act(act), true) => self.act(link, &act),
            (BridgeToWorld::EndTurn(round), true) => self.end_turn(link, round),
            (BridgeToWorld::Direct(cue), true) => self.hear_cue(link, cue)?,
            (BridgeToWorld::Spectate, true) => self.spectate(link),
            _ => return Err(out_of_turn("hello")),
        }
        Ok(())
    }

    pub(super) fn act(&mut self, bridge: LinkId, act: &Act) {
        let receipt = self.receipt(bridge, act);
        let pass = &act.command.pass;
        let message =
            WorldToBridge::Receipt { character: pass.character.clone(), epoch: pass.epoch, receipt };
        self.deliver(bridge, Delivery::Bridge(message));
        self.story.fire_timers();
    }

    fn receipt(&mut self, bridge: LinkId, act: &Act) -> Receipt {
        let (command, character) = (&act.command, &act.command.pass.character);
        let (number, tick) = (command.number, self.story.now);
        let holder = self
            .admits(&command.pass)
            .filter(|(_, host)| self.cast.bridge_name(bridge) == Some(&host.bridge));
        let Some((host, _)) = holder else {
            return Receipt { number, position: self.story.state.position, tick, verdict: Verdict::Fenced };
        };
        let receipts = &self.story.state.characters[character].receipts;
        if let Some(receipt) = receipts.iter().find(|receipt| receipt.number == number) {
            return receipt.clone();
        }
        let verdict = if number <= receipts.back().map_or(0, |last| last.number) {
            Verdict::Refused("That number is lower than one already answered.".into())
        } else if let Err(reason) = self.attempt(act) {
            self.story.record(Record::Refusal {
                character: character.clone(),
                number,
                act: command.act.clone(),
                reason: reason.clone(),
            });
            Verdict::Refused(reason)
        } else {
            Verdict::Done { duration_ms: act.duration_ms }
        };
        // A refusal makes no event, so nothing else would bring the host up to its position.
        if matches!(verdict, Verdict::Refused(_)) && self.options.pace != Pace::Lockstep {
            self.send_clock(host);
        }
        Receipt { number, position: self.story.state.position, tick, verdict }
    }

    fn attempt(&mut self, act: &Act) -> Result<(), String> {
        let origin = Origin::mind(act);
        if origin.source.is_empty() || [Event::PLAYER, Event::WORLD].contains(&origin.source) {
            return Err("A command's source names the faculty that proposed it.".into());
        }
        let order = self.story.scene().order(&act.command.act)?;
        self.story.perform(&act.command.pass.character, &order, origin).map(drop)
    }
}
