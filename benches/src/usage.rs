//! What processes have used, and what the machine has.

use anyhow::Context;
use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, Pid, ProcessRefreshKind, ProcessesToUpdate, System};

pub(crate) const MIB: f64 = (1 << 20) as f64;

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Usage {
    /// Since the processes began, in user and system time.
    pub cpu_s: f64,
    pub resident_bytes: f64,
}

/// CPU time is counted in steps of about 10 ms, so less than ten of them gives no figure.
pub(crate) fn measurable(cpu_s: f64) -> f64 {
    if cpu_s < 0.1 { f64::NAN } else { cpu_s }
}

impl Usage {
    pub fn of(pids: &[u32]) -> anyhow::Result<Self> {
        let (mut system, pids) =
            (System::new(), pids.iter().map(|pid| Pid::from_u32(*pid)).collect::<Vec<_>>());
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_cpu().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, wanted);
        pids.iter().try_fold(Self::default(), |total, pid| {
            let process = system.process(*pid).with_context(|| format!("process {pid} has died"))?;
            Ok(Self {
                cpu_s: total.cpu_s + process.accumulated_cpu_time() as f64 / 1000.0,
                resident_bytes: total.resident_bytes + process.memory() as f64,
            })
        })
    }
}

/// The cores that this process may use, their make, and the bytes of memory.
pub fn machine() -> (usize, String, u64) {
    let mut system = System::new();
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    system.refresh_memory();
    let processor = system.cpus().first().map_or("an unknown processor", |cpu| cpu.brand().trim());
    (std::thread::available_parallelism().map_or(1, usize::from), processor.into(), system.total_memory())
}
