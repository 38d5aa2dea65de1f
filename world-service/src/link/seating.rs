//! Prepares a player's join: checks their claim against their token, and waits out a contest for the name.

use std::time::Duration;

use tokio::time::Instant;
use tonic::Status;
use troupe_model::protocol::PlayerToWorld;
use troupe_model::{Claim, SeatConflict};
use troupe_ops::access::{Bearer, Right};
use troupe_world::Input;

use super::WorldHandle;

/// How long a join waits for a seat's link to end, as the player's own last link may be about to.
const SEATED_PATIENCE: Duration = Duration::from_secs(1);

/// How long a join waits, after a restart, for the player who had the seat to come back.
const AWAITED_PATIENCE: Duration = Duration::from_secs(5);

const RECHECK: Duration = Duration::from_millis(100);

impl WorldHandle {
    /// Returns when `input` may be sent. Only a join is ever changed or held up.
    pub async fn prepare_join(&self, bearer: &Bearer, input: &mut Input) -> Result<(), Status> {
        let Input::Player(_, PlayerToWorld::Join { name, claim, .. }) = input else { return Ok(()) };
        let is_bridge = self.guard.wants_tokens() && bearer.allows(Right::HostBodies);
        if !bearer.only().is_empty() {
            bearer.may_touch(name)?;
            *claim = Claim::Token;
        } else if *claim == Claim::Token && !is_bridge {
            return Err(Status::permission_denied("only a bridge that has keys may vouch for a player"));
        }
        let began = Instant::now();
        loop {
            let (name, claim) = (name.clone(), claim.clone());
            let patience = match self.read(move |world| world.seat_conflict(&name, &claim)).await? {
                None => Duration::ZERO,
                Some(SeatConflict::Seated) => SEATED_PATIENCE,
                Some(SeatConflict::Awaited) => AWAITED_PATIENCE,
            };
            if began.elapsed() >= patience {
                return Ok(());
            }
            tokio::time::sleep(RECHECK).await;
        }
    }
}
