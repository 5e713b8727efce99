// A library with the kinds of name that Go has, and calls that are inlined.
package main

import "C"

type Till struct{ sum int64 }

func round(price int64) int64 { return price/100*100 + 99 }

func taxed(price int64) int64 { return round(price * 119 / 100) }

//go:noinline
func (till *Till) add(price int64) { till.sum += taxed(price) }

//go:noinline
func last[T any](items []T) T { return items[len(items)-1] }

// To a C compiler, this ending marks a part of another function.
//
//go:noinline
func cold(till *Till) int64 { return last([]*Till{till}).sum }

//export Checkout
func Checkout(price int64) int64 {
	var till Till
	till.add(price)
	return cold(&till)
}

func main() {}
