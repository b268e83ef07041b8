//! Finds adapters, and lends out the chosen one's devices.

use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use super::device::Device;
use super::launch::Prepared;
use super::{Failure, Work, lavapipe};
use crate::plan::{AdapterInfo, AdapterKind};
use crate::resource::Resource;
use crate::shader::Launch;

pub const INSTALL_ADVICE: &str = "install your GPU's driver or, with no GPU, a software one: \
    `apt-get install mesa-vulkan-drivers` on Debian and Ubuntu, `dnf install mesa-vulkan-drivers` on Fedora";

/// Each device of a software adapter starts threads of its own, so more than this only cost memory.
const MOST_IDLE_DEVICES: usize = 16;

/// Making instances or devices on several threads at once has crashed drivers, so there is one instance and one lock.
static ADAPTERS: LazyLock<Vec<Gpu>> = LazyLock::new(|| lavapipe::without_optimiser(find));
static CREATING: Mutex<()> = Mutex::new(());

pub struct Gpu {
    pub info: AdapterInfo,
    adapter: wgpu::Adapter,
    /// A software driver compiles one pipeline at a time on a device, so each thread borrows a device of its own.
    idle: Mutex<Vec<Device>>,
    /// The same adapter with its driver's optimiser, if this one is without.
    optimising: OnceLock<Option<Box<Gpu>>>,
}

/// Every adapter that can run compute shaders, best first.
pub fn list() -> &'static [Gpu] {
    &ADAPTERS
}

fn find() -> Vec<Gpu> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    // Validation layers and debug names only slow the driver; `WGPU_VALIDATION=1` still turns them on.
    descriptor.flags = wgpu::InstanceFlags::empty();
    let descriptor = descriptor.with_env();
    let backends = descriptor.backends;
    let mut adapters =
        pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends));
    adapters.retain(|adapter| {
        adapter
            .get_downlevel_capabilities()
            .flags
            .contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
    });
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    let gpu = |adapter: wgpu::Adapter| {
        let found = adapter.get_info();
        let info = AdapterInfo {
            name: found.name,
            backend: found.backend.to_str().into(),
            kind: if found.device_type == wgpu::DeviceType::Cpu {
                AdapterKind::Software
            } else {
                AdapterKind::Hardware
            },
            driver: match format!("{} {}", found.driver, found.driver_info).trim() {
                "" => system_version(),
                named => named.into(),
            },
        };
        Gpu {
            info,
            adapter,
            idle: Mutex::default(),
            optimising: OnceLock::new(),
        }
    };
    adapters.into_iter().map(gpu).collect()
}

/// Metal names no driver. Its driver is part of the system, whose version must then tell cached results apart.
fn system_version() -> String {
    #[cfg(unix)]
    if let Ok(system) = nix::sys::utsname::uname() {
        return format!(
            "{} {}",
            system.sysname().display(),
            system.release().display()
        );
    }
    String::new()
}

impl Gpu {
    pub fn is_lavapipe(&self) -> bool {
        self.info.name.starts_with("llvmpipe")
    }

    /// Lavapipe of Mesa 22 reads a buffer one lane at a time, and a texture ten times as fast.
    pub fn has_slow_buffers(&self) -> bool {
        self.is_lavapipe() && self.info.driver.contains("Mesa 22.")
    }

    pub fn limits(&self) -> wgpu::Limits {
        self.adapter.limits()
    }

    /// Where work runs that is worth optimising. If no such driver can be had, it is only slower.
    fn for_long_work(&self) -> &Self {
        let load = || {
            if !(self.is_lavapipe() && lavapipe::skips_optimiser()) {
                return None;
            }
            let _one_at_a_time = CREATING.lock().unwrap_or_else(PoisonError::into_inner);
            let found = lavapipe::with_optimiser(find).ok()?;
            let gpu = found.into_iter().find(|gpu| gpu.info == self.info)?;
            #[cfg(target_os = "linux")]
            if let Some(Ok(first)) = super::workers::spread(|| Device::new(&gpu.adapter)) {
                gpu.idle.lock().ok()?.push(first);
            }
            Some(Box::new(gpu))
        };
        self.optimising.get_or_init(load).as_deref().unwrap_or(self)
    }

    pub fn run(&self, work: Work) -> Result<Vec<u32>, Failure> {
        let wgsl = work.plan.wgsl.clone();
        let gpu = if work.plan.is_brief(work.steps) && !work.is_one_of_many {
            self
        } else {
            self.for_long_work()
        };
        gpu.on_device(
            |device| device.has_compiled(&wgsl),
            |device| super::run::run(device, work),
        )
    }

    /// Leaves in each writable resource what the shader did.
    pub fn launch(&self, launch: &Launch, resources: &mut [Resource<f64>]) -> Result<(), Failure> {
        let prepared = Prepared::new(launch, resources, &self.adapter)?;
        self.for_long_work().on_device(
            |device| device.has_pipeline(prepared.key),
            |device| prepared.run(device, resources),
        )
    }

    /// Works on an idle device, best of all one that has already compiled the shader.
    fn on_device<T>(
        &self,
        has_compiled: impl Fn(&Device) -> bool,
        work: impl FnOnce(&mut Device) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut device = match self.borrow(has_compiled) {
            Some(device) => device,
            None => {
                let _one_at_a_time = CREATING.lock().unwrap_or_else(PoisonError::into_inner);
                Device::new(&self.adapter)?
            }
        };
        let results = work(&mut device);
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        if device.is_stuck {
            // Dropping it would wait for work that may never end.
            std::mem::forget(device);
        } else if idle.len() < MOST_IDLE_DEVICES && !matches!(results, Err(Failure::Machine(_))) {
            idle.push(device);
        }
        results
    }

    fn borrow(&self, has_compiled: impl Fn(&Device) -> bool) -> Option<Device> {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let best = idle
            .iter()
            .position(has_compiled)
            .or(idle.len().checked_sub(1))?;
        Some(idle.remove(best))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use crate::deadline::Deadline;

    use super::*;
    use crate::plan::{Binding, Dispatch, Plan, Role, Routine, status};

    fn plan(body: &str) -> Plan {
        let wgsl = format!(
            "@group(0) @binding(1) var<storage, read_write> status: array<u32>;
             @group(0) @binding(2) var<storage, read_write> state: array<u32>;
             @compute @workgroup_size(1) fn add() {{ {body} }}"
        );
        let dispatches = vec![Dispatch {
            entry: "add".into(),
            workgroups: [1, 1],
        }];
        Plan {
            wgsl: wgsl.into(),
            bindings: Binding::list([Role::Control, Role::Status, Role::State]),
            steps_word: 0,
            start: Routine::default(),
            step: Routine {
                dispatches,
                repeats: false,
                cost: 1.0,
                cautious_cost: 1.0,
            },
            show: Routine::default(),
            control: vec![0; 8],
            state_words: 1,
            before_words: 1,
            status_words: status::LAYOUT.sites,
            status: status::LAYOUT,
            frame_words: 0,
            sites: Vec::new(),
        }
    }

    fn run(gpu: &Gpu, plan: &Plan) -> Result<Vec<u32>, Failure> {
        let deadline = Deadline::after(Duration::from_secs(60));
        gpu.run(Work {
            plan,
            initial: &[40],
            steps: 1,
            every: 1,
            receive: None,
            is_one_of_many: false,
            deadline,
        })
    }

    #[test]
    fn a_lost_device_or_a_dropped_dispatch_is_a_machine_fault_and_the_next_run_starts_afresh() {
        let gpu = list().first().expect("this test needs a GPU adapter");
        let sound = plan("state[0] += 2u; status[0] = 1u;");
        assert_eq!(run(gpu, &sound).unwrap(), [42]);
        gpu.idle
            .lock()
            .unwrap()
            .iter()
            .for_each(|device| device.device.destroy());
        assert!(matches!(run(gpu, &sound), Err(Failure::Machine(_))));
        assert_eq!(run(gpu, &sound).unwrap(), [42]);
        assert!(
            matches!(run(gpu, &plan("state[0] += 2u;")), Err(Failure::Machine(message)) if message.contains("dropped"))
        );
    }
}
