//! Finds accesses to one place that nothing orders.

use std::collections::{HashMap, HashSet};

use naga::Barrier;

use super::program::{Access, Region, SiteId, Space};

/// One scalar of shared memory.
pub type Address = (Region, u32);

#[derive(Clone, Copy, Debug)]
struct Touch {
    workgroup: u64,
    lane: u32,
    /// How many barriers for its kind of memory came before it.
    epoch: u32,
    access: Access,
    site: SiteId,
}

#[derive(Debug, Default)]
pub struct Races {
    workgroup: u64,
    pub lane: u32,
    /// For workgroup memory, storage buffers and storage textures.
    epochs: [u32; 3],
    /// Enough of each place's past to tell whether a new access conflicts with any of it.
    touches: HashMap<Address, Vec<Touch>>,
    /// The places of this dispatch's races, which stay known when it is run again.
    raced: HashSet<Address>,
    /// For each site in a race, the other site.
    rivals: HashMap<SiteId, SiteId>,
    /// Atomics have met in a way that lets the order of invocations show.
    pub depends_on_order: bool,
}

fn conflict(a: Access, b: Access) -> bool {
    match a {
        Access::Read | Access::AtomicRead => !matches!(b, Access::Read | Access::AtomicRead),
        Access::Accumulate(_) => a != b,
        Access::Write | Access::AtomicWrite => true,
    }
}

fn is_atomic(access: Access) -> bool {
    !matches!(access, Access::Read | Access::Write)
}

impl Races {
    pub fn begin_dispatch(&mut self) {
        self.touches.clear();
    }

    pub fn begin_workgroup(&mut self) {
        self.workgroup += 1;
    }

    pub fn pass(&mut self, barrier: Barrier) {
        let kinds = [Barrier::WORK_GROUP, Barrier::STORAGE, Barrier::TEXTURE];
        for (epoch, kind) in self.epochs.iter_mut().zip(kinds) {
            *epoch += u32::from(barrier.contains(kind));
        }
    }

    pub fn has_found_any(&self) -> bool {
        !self.raced.is_empty()
    }

    pub fn forget_found(&mut self) {
        self.raced.clear();
    }

    /// Notes an access. If it is part of a race that is known so far, gives the site of the other part.
    pub fn touch(
        &mut self,
        address: Address,
        space: Space,
        access: Access,
        site: SiteId,
    ) -> Option<SiteId> {
        let epoch = match space {
            Space::Workgroup(_) => self.epochs[0],
            Space::Storage => self.epochs[1],
            Space::StorageTexture => self.epochs[2],
            Space::Constant | Space::Call(_) => return None,
        };
        let now = Touch {
            workgroup: self.workgroup,
            lane: self.lane,
            epoch,
            access,
            site,
        };
        let past = self.touches.entry(address).or_default();
        if matches!(space, Space::Workgroup(_)) {
            past.retain(|touch| touch.workgroup == now.workgroup);
        }
        let is_unordered = |touch: &&Touch| {
            touch.workgroup != now.workgroup || (touch.lane != now.lane && touch.epoch == now.epoch)
        };
        for rival in past
            .iter()
            .filter(is_unordered)
            .filter(|touch| conflict(touch.access, access))
        {
            if is_atomic(access) && is_atomic(rival.access) {
                self.depends_on_order = true;
            } else {
                self.raced.insert(address);
                self.rivals.entry(site).or_insert(rival.site);
                self.rivals.entry(rival.site).or_insert(site);
            }
        }
        remember(past, now);
        self.rivals
            .get(&site)
            .copied()
            .filter(|_| self.raced.contains(&address))
    }
}

/// Keeps, for each kind of access, one from an earlier workgroup, or else two lanes' since the last barrier.
fn remember(past: &mut Vec<Touch>, now: Touch) {
    let is_superseded = |touch: &Touch| {
        touch.access == now.access && touch.workgroup == now.workgroup && touch.epoch != now.epoch
    };
    past.retain(|touch| !is_superseded(touch));
    let alike = || past.iter().filter(|touch| touch.access == now.access);
    let is_covered =
        alike().any(|touch| touch.workgroup != now.workgroup || touch.lane == now.lane);
    if !is_covered && alike().count() < 2 {
        past.push(now);
    }
}
