// receiver ADDRESS runs the OpenTelemetry Collector's own OTLP/HTTP receiver. It prints "ready", and then a line of JSON
// for each request, with what the Collector's decoder has made of it.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer/xconsumer"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pprofile"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"go.opentelemetry.io/collector/receiver/xreceiver"
)

type object = map[string]any

type dictionary struct{ pprofile.ProfilesDictionary }

func (d dictionary) text(index int32) string { return d.StringTable().At(int(index)) }

func (d dictionary) attributes(indices pcommon.Int32Slice) object {
	all := object{}
	for _, index := range indices.All() {
		attribute := d.AttributeTable().At(int(index))
		all[d.text(attribute.KeyStrindex())] = attribute.Value().AsRaw()
	}
	return all
}

// Each frame is "FUNCTION|FILE:LINE|TYPE|BUILD-ID", from the innermost.
func (d dictionary) frames(stack int32) []string {
	var frames []string
	for _, index := range d.StackTable().At(int(stack)).LocationIndices().All() {
		location := d.LocationTable().At(int(index))
		kind := d.attributes(location.AttributeIndices())["profile.frame.type"]
		mapping := d.MappingTable().At(int(location.MappingIndex()))
		id, _ := d.attributes(mapping.AttributeIndices())["process.executable.build_id.gnu"].(string)
		for _, line := range location.Lines().All() {
			function := d.FunctionTable().At(int(line.FunctionIndex()))
			frames = append(frames, fmt.Sprintf("%s|%s:%d|%v|%s", d.text(function.NameStrindex()),
				d.text(function.FilenameStrindex()), line.Line(), kind, id))
		}
	}
	return frames
}

func (d dictionary) profile(profile pprofile.Profile) object {
	name := func(of pprofile.ValueType) string { return d.text(of.TypeStrindex()) + "/" + d.text(of.UnitStrindex()) }
	var samples []object
	for _, sample := range profile.Samples().All() {
		link := d.LinkTable().At(int(sample.LinkIndex()))
		samples = append(samples, object{"frames": d.frames(sample.StackIndex()), "values": sample.Values().AsRaw(),
			"labels": d.attributes(sample.AttributeIndices()), "link": link.TraceID().String() + link.SpanID().String()})
	}
	return object{"type": name(profile.SampleType()), "periodType": name(profile.PeriodType()), "period": profile.Period(),
		"time": fmt.Sprint(uint64(profile.Time())), "duration": profile.DurationNano(), "samples": samples,
		"attributes": d.attributes(profile.AttributeIndices())}
}

func show(_ context.Context, request pprofile.Profiles) error {
	for _, resource := range request.ResourceProfiles().All() {
		profiles := []object{}
		for _, scope := range resource.ScopeProfiles().All() {
			for _, profile := range scope.Profiles().All() {
				profiles = append(profiles, dictionary{request.Dictionary()}.profile(profile))
			}
		}
		shown := object{"resource": resource.Resource().Attributes().AsRaw(), "profiles": profiles}
		if err := json.NewEncoder(os.Stdout).Encode(shown); err != nil {
			return err
		}
	}
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	factory := otlpreceiver.NewFactory().(xreceiver.Factory)
	config := factory.CreateDefaultConfig().(*otlpreceiver.Config)
	config.Protocols.HTTP.GetOrInsertDefault().ServerConfig.NetAddr.Endpoint = os.Args[1]
	receiver := must(factory.CreateProfiles(context.Background(), receivertest.NewNopSettings(factory.Type()), config,
		must(xconsumer.NewProfiles(show))))
	must(0, receiver.Start(context.Background(), componenttest.NewNopHost()))
	fmt.Println("ready")
	select {}
}
