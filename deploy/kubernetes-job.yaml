# Burns one node in. Set the image, the node and its number of cards, and then:
#   kubectl create configmap assay-policy --from-file policy.toml
#   kubectl create -f kubernetes-job.yaml
# The job fails if a card needs a reset or isolation, and its log has a line for each card.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: assay-check-
spec:
  backoffLimit: 0 # a second try could hide a fault that comes and goes
  activeDeadlineSeconds: 1800
  template:
    spec:
      restartPolicy: Never
      nodeName: node17 # this also reaches a node that is cordoned
      hostname: node17 # the name in the findings, and in a policy's waivers
      containers:
        - name: assay
          image: registry.example.com/assay:latest
          args: [check, --burn, "600", --fabric, --expect, /etc/assay/policy.toml]
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            limits:
              nvidia.com/gpu: 8
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: policy, mountPath: /etc/assay, readOnly: true }
            - { name: shared-memory, mountPath: /dev/shm } # for NCCL
      volumes:
        - name: policy
          configMap: { name: assay-policy }
        - name: shared-memory
          emptyDir: { medium: Memory, sizeLimit: 1Gi }
