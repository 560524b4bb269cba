//! How large a mesh this process has room for.

use std::fs;
use std::path::Path;

use rlimit::Resource;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const BYTES_PER_TRIANGLE: u64 = 64;

/// What memory and 32-bit indices allow, once `other_bytes` are taken.
pub(crate) fn max_triangles(other_bytes: usize) -> usize {
    (free_bytes().saturating_sub(other_bytes as u64) / BYTES_PER_TRIANGLE).min(u32::MAX.into()) as usize
}

/// The least that free memory, the control group and the resource limits allow.
pub(crate) fn free_bytes() -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    let mapped = sysinfo::get_current_pid().ok().and_then(|pid| {
        let memory_only = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory_only);
        Some(system.process(pid)?.virtual_memory())
    });
    let limits = [
        // Zero means that the system does not tell.
        Some(system.available_memory()).filter(|&bytes| bytes > 0),
        // The group's "free" figure counts the page cache as used, though the kernel gives it back.
        system.cgroup_limits().map(|group| group.total_memory.saturating_sub(group.rss)),
        Resource::AS.get_soft().ok().map(|bytes| bytes.saturating_sub(mapped.unwrap_or(0))),
        Resource::DATA.get_soft().ok(),
        fs::read_to_string("/proc/self/cgroup").ok().and_then(|own| nested_limit(Path::new("/sys/fs/cgroup"), &own)),
    ];
    limits.into_iter().flatten().fold(u64::MAX, u64::min)
}

/// The least limit of the process's control group and those above it. Slurm and systemd set theirs below the root,
/// where `sysinfo` does not look.
fn nested_limit(root: &Path, own_groups: &str) -> Option<u64> {
    let group = Path::new(own_groups.lines().find_map(|line| line.strip_prefix("0::/"))?);
    let limit = |group: &Path| fs::read_to_string(root.join(group).join("memory.max")).ok()?.trim().parse().ok();
    group.ancestors().filter_map(limit).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_has_the_least_limit_of_its_groups() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join("slurm/job/step")).unwrap();
        for (group, limit) in [("slurm", "9000\n"), ("slurm/job", "2000\n"), ("slurm/job/step", "max\n")] {
            fs::write(root.path().join(group).join("memory.max"), limit).unwrap();
        }
        assert_eq!(nested_limit(root.path(), "0::/slurm/job/step\n"), Some(2000));
        assert_eq!(nested_limit(root.path(), "0::/\n"), None);
    }
}
