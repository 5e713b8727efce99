// Rust functions of each kind. With no standard library, so that it compiles quickly and stays small.
#![no_std]

extern "C" {
    fn imported(value: i32) -> i32;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

mod books {
    pub struct Ledger<T>(pub T);

    pub trait Audit {
        fn audit(&self) -> i32;
    }

    #[inline(always)]
    pub fn post(value: i32) -> i32 {
        unsafe { super::imported(super::imported(value) ^ 5) ^ value }
    }

    impl Audit for Ledger<i32> {
        #[inline(never)]
        fn audit(&self) -> i32 {
            post(self.0) ^ post(7)
        }
    }

    #[inline(never)]
    pub fn twice(step: impl Fn(i32) -> i32) -> i32 {
        step(step(1)) ^ 3
    }
}

#[no_mangle]
pub extern "C" fn rust_entry(value: i32) -> i32 {
    books::Audit::audit(&books::Ledger(value)) ^ books::twice(|x| books::post(x ^ value))
}
