/**
 * A class that implements this makes the dispatch stub search a long table. The stub's time is then the same for each
 * receiver. With a short table, the branch predictor moves up to 20 points from one receiver to another.
 */
interface ManyInterfaces {
  interface Level1 extends ManyInterfaces {}
  interface Level2 extends Level1 {}
  interface Level3 extends Level2 {}
  interface Level4 extends Level3 {}
  interface Level5 extends Level4 {}
  interface Level6 extends Level5 {}
  interface Level7 extends Level6 {}
  interface Level8 extends Level7 {}
  interface Level9 extends Level8 {}
  interface Level10 extends Level9 {}
  interface Level11 extends Level10 {}
  interface Level12 extends Level11 {}
  interface Level13 extends Level12 {}
  interface Level14 extends Level13 {}
  interface Level15 extends Level14 {}
  interface Level16 extends Level15 {}
  interface Level17 extends Level16 {}
  interface Level18 extends Level17 {}
  interface Level19 extends Level18 {}
  interface Level20 extends Level19 {}
  interface Level21 extends Level20 {}
  interface Level22 extends Level21 {}
  interface Level23 extends Level22 {}
  interface Level24 extends Level23 {}
  interface Level25 extends Level24 {}
  interface Level26 extends Level25 {}
  interface Level27 extends Level26 {}
  interface Level28 extends Level27 {}
  interface Level29 extends Level28 {}
  interface Level30 extends Level29 {}
  interface Level31 extends Level30 {}
  interface Level32 extends Level31 {}
  interface Level33 extends Level32 {}
  interface Level34 extends Level33 {}
  interface Level35 extends Level34 {}
  interface Level36 extends Level35 {}
  interface Level37 extends Level36 {}
  interface Level38 extends Level37 {}
  interface Level39 extends Level38 {}
  interface Level40 extends Level39 {}
}
