resources:
  - rayservice.yaml
  - redis.yaml
  - ingress.yaml
  - network-policy.yaml
  - disruption-budget.yaml
