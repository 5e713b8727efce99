// Functions of each kind that is hard to name. Most of them exist both inlined and on their own.
#define INLINED __attribute__((always_inline)) inline
#define APART __attribute__((noinline))

extern "C" int imported(int value);

namespace {
volatile int sink;
}  // namespace

namespace shop {
namespace {

INLINED int hidden_helper(int value) {
  sink = value;
  return imported(value) * 3;
}

struct Basket {
  explicit INLINED Basket(int count) : count_(imported(count)) { sink = count_; }
  INLINED int weigh(int grams) const { return imported(grams * count_) + sink; }
  int count_;
};

}  // namespace

static INLINED int static_helper(int value) {
  sink = value + 1;
  return hidden_helper(value) ^ sink;
}

template <class T>
struct Till {
  INLINED T add(T price) {
    sink = static_cast<int>(price);
    return total += imported(static_cast<int>(price));
  }
  INLINED bool operator<(const Till& other) const { return imported(static_cast<int>(total)) + sink < other.total; }
  T total = 0;
};

APART int checkout(int items) {
  struct Coupon {
    APART static int redeem(int value) { return imported(value) - sink; }
  };
  const auto discount = [items](int value) APART { return imported(value) * items; };
  Till<long> till;
  for (int item = 0; item < items; ++item) {
    const Basket basket(item);
    till.add(basket.weigh(static_helper(item)));
    if (__builtin_expect(sink == 77, 0) != 0) __builtin_trap();
  }
  return discount(static_cast<int>(till.total)) + Coupon::redeem(items) + static_cast<int>(till < Till<long>{sink});
}

// Taking their addresses makes the compiler emit the inlined functions on their own too.
struct Copies {
  int (*hidden)(int);
  int (*file_static)(int);
  int (Basket::*weigh)(int) const;
  long (Till<long>::*add)(long);
};

const void* copies() {
  static const Copies kCopies{&hidden_helper, &static_helper, &Basket::weigh, &Till<long>::add};
  return &kCopies;
}

}  // namespace shop
