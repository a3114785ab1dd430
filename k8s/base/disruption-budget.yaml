apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: dst
spec:
  # Not maxUnavailable or a percentage: those need a scale subresource, which a RayCluster lacks.
  minAvailable: 1
  # A pod without a replica is never ready, and must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app: dst, ray.io/node-type: worker}
