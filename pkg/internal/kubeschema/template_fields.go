package kubeschema

// ControllerFields returns the fields of a pod's spec for which an edit of each Pod is no substitute for an edit of the
// workload's template. A DaemonSet's controller chooses its nodes by the template, and pins each Pod to one with an
// affinity. A StatefulSet's gives each Pod its host name.
func ControllerFields(workload GroupKind) []string {
	switch workload {
	case daemonSet:
		return []string{"affinity", "nodeName", "nodeSelector", "tolerations"}
	case statefulSet:
		return []string{"hostname", "subdomain"}
	default:
		return nil
	}
}

// FilledInPods returns the keys of the places where the API server's defaults and admission plugins
// can give a new Pod a value that its template lacks, before any webhook sees the Pod.
func FilledInPods() [][]string {
	return [][]string{
		{"spec", AppContainers, "resources"},
		{"spec", InitContainers, "resources"},
		{"spec", "enableServiceLinks"},
		{"spec", "priorityClassName"},
		{"spec", "serviceAccount"},
		{"spec", "serviceAccountName"},
		{"spec", "tolerations"},
	}
}
