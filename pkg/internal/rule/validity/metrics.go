package validity

import (
	"reflect"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
)

// metrics is the concern of what an autoscaler measures.
func metrics() concern {
	return concern{
		reflect.TypeFor[autoscalingv2.MetricSpec](): {
			required: fields{"type"},
			checks:   []check{{run: metricHasItsOwnSource}},
		},
		reflect.TypeFor[autoscalingv2.MetricIdentifier](): {required: fields{"name"}, formats: formats{"name": pathSegment}},
		reflect.TypeFor[autoscalingv2.MetricTarget](): {
			required: fields{"type"},
			formats:  formats{"value": positiveQuantity, "averageValue": positiveQuantity, "averageUtilization": positive},
		},
		reflect.TypeFor[autoscalingv2.ObjectMetricSource](): {
			required: fields{"describedObject", "metric", "target"},
			checks:   []check{targetHas(needsOneOf("value", "averageValue"))},
		},
		reflect.TypeFor[autoscalingv2.ExternalMetricSource](): {
			required: fields{"metric", "target"},
			checks:   []check{targetHas(needsExactlyOneOf("value", "averageValue"))},
		},
		reflect.TypeFor[autoscalingv2.PodsMetricSource](): {
			required: fields{"metric", "target"},
			checks:   []check{targetHas(needsOneOf("averageValue"))},
		},
		reflect.TypeFor[autoscalingv2.ResourceMetricSource](): {
			required: fields{"name", "target"},
			checks:   []check{targetHas(needsExactlyOneOf("averageUtilization", "averageValue"))},
		},
		reflect.TypeFor[autoscalingv2.ContainerResourceMetricSource](): {
			required: fields{"name", "container", "target"},
			formats:  formats{"name": resourceName, "container": dnsLabel},
			checks:   []check{targetHas(needsExactlyOneOf("averageUtilization", "averageValue"))},
		},
	}
}

// targetHas applies a check to a source's target, since each source takes other kinds of value.
func targetHas(values check) check {
	return check{run: func(source *value) { values.run(source.get("target")) }}
}

// metricSource is a type of metric, and the field that goes with it.
type metricSource struct {
	kind autoscalingv2.MetricSourceType
	key  string
}

var metricSources = []metricSource{
	{autoscalingv2.ObjectMetricSourceType, "object"},
	{autoscalingv2.PodsMetricSourceType, "pods"},
	{autoscalingv2.ResourceMetricSourceType, "resource"},
	{autoscalingv2.ContainerResourceMetricSourceType, "containerResource"},
	{autoscalingv2.ExternalMetricSourceType, "external"},
}

func metricHasItsOwnSource(metric *value) {
	kind := metric.get("type")
	for _, source := range metricSources {
		if kind.is(string(source.kind)) {
			metric.get(source.key).require("is required with type "+kind.text(), kind)
		} else {
			metric.get(source.key).forbid("needs type "+string(source.kind), kind)
		}
	}
}
