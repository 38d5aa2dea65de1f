//! Characters' acts, as bridges hand them in: fenced, numbered, and done once.

use troupe_model::protocol::{BridgeToWorld, CloseReason, LinkId, WorldToBridge};
use troupe_model::text::clean;
use troupe_model::{Act, Event, Id, Receipt, TimeMode, Verdict};

use super::engines::Request;
use super::{Delivery, World, out_of_turn};
use crate::Record;
use crate::rules::Origin;

/// How much of an act a bridge hands in.
#[derive(Clone, Copy)]
pub(super) enum ActPart<'a> {
    Whole,
    Beginning,
    /// Why its attempt failed.
    Failure(&'a str),
}

impl World {
    pub(super) fn hear_bridge(&mut self, link: LinkId, message: BridgeToWorld) -> Result<(), CloseReason> {
        match (message, self.placement.bridge_name(link).is_some()) {
            (BridgeToWorld::Hello { name }, false) => self.welcome_bridge(link, clean(&name))?,
            (BridgeToWorld::Act(act), true) if self.options.time_mode == TimeMode::Lockstep => {
                self.hold_act(link, act)
            }
            (BridgeToWorld::Attempt(_) | BridgeToWorld::Failed { .. }, true)
                if self.options.time_mode == TimeMode::Lockstep =>
            {
                return Err(CloseReason::Invalid("nothing is attempted in lockstep".into()));
            }
            (message, true) if let Some(character) = self.paused_actor(&message) => {
                drop(self.engines.held.insert(character, (link, message)))
            }
            (BridgeToWorld::Act(act), true) => self.act(link, &act, ActPart::Whole),
            (BridgeToWorld::Attempt(act), true) => self.act(link, &act, ActPart::Beginning),
            (BridgeToWorld::Failed { act, reason }, true) => self.act(link, &act, ActPart::Failure(&reason)),
            (BridgeToWorld::EngineRequest { ticket, sender, number, request }, true) => self
                .hear_engine_request(Request {
                    bridge: link,
                    ticket,
                    numbered: (number > 0).then_some((sender, number)),
                    kind: request,
                })?,
            (BridgeToWorld::EndTurn(round), true) => self.end_turn(link, round),
            (BridgeToWorld::Direct(request), true) => self.hear_direction(link, request)?,
            (BridgeToWorld::Reached(tick), true) => _ = self.placement.bridges_reached.insert(link, tick),
            (BridgeToWorld::Finished(character), true) => self.hear_finished(link, &character),
            (BridgeToWorld::Spectate, true) => self.spectate(link),
            (BridgeToWorld::Inspect(ticket, inquiry), true) => self.inquire(link, ticket, inquiry),
            _ => return Err(out_of_turn("hello")),
        }
        Ok(())
    }

    /// The character whose act this is, if it must wait for a pause to end.
    fn paused_actor(&self, message: &BridgeToWorld) -> Option<Id> {
        let (BridgeToWorld::Act(act) | BridgeToWorld::Attempt(act) | BridgeToWorld::Failed { act, .. }) =
            message
        else {
            return None;
        };
        self.admits(&act.command.pass)
            .filter(|_| self.engines.is_paused())
            .map(|_| act.command.pass.character.clone())
    }

    pub(super) fn act(&mut self, bridge: LinkId, act: &Act, part: ActPart<'_>) {
        let Some(receipt) = self.receipt(bridge, act, part) else { return };
        let (pass, is_fenced) = (&act.command.pass, receipt.verdict == Verdict::Fenced);
        let message =
            WorldToBridge::Receipt { character: pass.character.clone(), epoch: pass.epoch, receipt };
        self.deliver(bridge, Delivery::Bridge(message));
        // A stale act comes at any moment of a lockstep tick, and must not bring its timers forward.
        if !is_fenced {
            self.runtime.fire_timers();
        }
    }

    /// `None` for a beginning that stands, since its act is still to come.
    fn receipt(&mut self, bridge: LinkId, act: &Act, part: ActPart<'_>) -> Option<Receipt> {
        let (command, character) = (&act.command, &act.command.pass.character);
        let (number, tick) = (command.number, self.runtime.now);
        let holder = self
            .admits(&command.pass)
            .filter(|(_, host)| self.placement.bridge_name(bridge) == Some(&host.bridge));
        let Some((host, _)) = holder else {
            return Some(Receipt {
                number,
                position: self.runtime.state.position,
                tick,
                verdict: Verdict::Fenced,
            });
        };
        let receipts = &self.runtime.state.characters[character].receipts;
        if let Some(receipt) = receipts.iter().find(|receipt| receipt.number == number) {
            return Some(receipt.clone());
        }
        let verdict = if number <= receipts.back().map_or(0, |last| last.number) {
            Verdict::Refused("That number is lower than one already answered.".into())
        } else if let Err(reason) = self.carry_out(bridge, act, part) {
            self.runtime.record(Record::Refusal {
                character: character.clone(),
                number,
                act: command.act.clone(),
                reason: reason.clone(),
            });
            Verdict::Refused(reason)
        } else if let ActPart::Beginning = part {
            return None;
        } else {
            Verdict::Done { duration_ms: act.duration_ms }
        };
        // A refusal makes no event, so nothing else would bring the host up to its position.
        if matches!(verdict, Verdict::Refused(_)) && self.options.time_mode != TimeMode::Lockstep {
            self.send_clock(host);
        }
        Some(Receipt { number, position: self.runtime.state.position, tick, verdict })
    }

    fn carry_out(&mut self, bridge: LinkId, act: &Act, part: ActPart<'_>) -> Result<(), String> {
        let origin = Origin::mind(act);
        if origin.source.is_empty() || [Event::PLAYER, Event::WORLD].contains(&origin.source) {
            return Err("A command's source names the faculty that proposed it.".into());
        }
        let order = self.runtime.situation().order(&act.command.act)?;
        let character = &act.command.pass.character;
        match part {
            ActPart::Whole => {
                self.end_speech(character);
                self.check_turn(&act.command, &order)?;
                self.runtime.perform(character, &order, origin)?;
                self.begin_speech(bridge, character);
                self.note_hint(&act.command);
                Ok(())
            }
            ActPart::Beginning => self.runtime.attempt(character, &order, origin),
            ActPart::Failure(reason) => Err(clean(reason)),
        }
    }
}
