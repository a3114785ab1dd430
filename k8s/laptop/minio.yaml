# An S3 server with the bucket `dst`. Its keys are those of the Secret dst-s3.
# The label lets it be applied alone, so that a model is there before the service starts.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: dst-minio
  labels: {app: dst-minio}
spec:
  serviceName: dst-minio
  selector:
    matchLabels: {app: dst-minio}
  template:
    metadata:
      labels: {app: dst-minio}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: minio
          image: quay.io/minio/minio:RELEASE.2025-09-07T16-13-09Z
          # On a single drive, a folder is a bucket.
          command: [sh, -c, mkdir -p /data/dst && exec minio server /data]
          env:
            - name: MINIO_ROOT_USER
              valueFrom:
                secretKeyRef: {name: dst-s3, key: AWS_ACCESS_KEY_ID}
            - name: MINIO_ROOT_PASSWORD
              valueFrom:
                secretKeyRef: {name: dst-s3, key: AWS_SECRET_ACCESS_KEY}
            - {name: MINIO_BROWSER, value: "off"}
            - {name: MINIO_UPDATE, value: "off"}
            - {name: HOME, value: /tmp}
          ports:
            - {name: s3, containerPort: 9000}
          readinessProbe:
            httpGet: {path: /minio/health/ready, port: s3}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "1", memory: 1Gi}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: dst-minio
  labels: {app: dst-minio}
spec:
  selector: {app: dst-minio}
  ports:
    - {name: s3, port: 9000, targetPort: s3}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: dst-minio
  labels: {app: dst-minio}
spec:
  podSelector:
    matchLabels: {app: dst-minio}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: dst}
      ports:
        - port: 9000
