// A Go library for jtreg/sampling/GoTest.java. Its goroutines start with stacks of a few kilobytes, and its runtime
// installs handlers for SIGSEGV and SIGURG.
package main

import "C"

import "unsafe"

//go:noinline
func isPrime(number int64) bool {
	for divisor := int64(2); divisor*divisor <= number; divisor++ {
		if number%divisor == 0 {
			return false
		}
	}
	return true
}

//go:noinline
func countPrimes(from, to int64) (count int64) {
	for number := from; number < to; number++ {
		if number >= 2 && isPrime(number) {
			count++
		}
	}
	return count
}

// Go turns this fault into a panic, so its handler must still get it.
func survivesNil(pointer *int64) (survived bool) {
	defer func() { survived = recover() != nil }()
	return *pointer == 0
}

//export Java_GoTest_primesOnGoroutines
func Java_GoTest_primesOnGoroutines(env, class unsafe.Pointer, limit int64) (total int64) {
	const parts = 100
	counts := make(chan int64)
	for part := int64(0); part < parts; part++ {
		go func(from int64) {
			if survivesNil(nil) {
				counts <- countPrimes(from, from+limit/parts)
			}
		}(part * limit / parts)
	}
	for part := 0; part < parts; part++ {
		total += <-counts
	}
	return total
}

//export Java_GoTest_primesHere
func Java_GoTest_primesHere(env, class unsafe.Pointer, limit int64) int64 {
	return countPrimes(0, limit)
}

func main() {}
