# Invented sources and claims, written and labelled by a language model.
- title: Halvard DW60 dishwasher > Error codes
  question: What does E4 mean?
  source: |
    E4 indicates that the appliance cannot drain. Switch it off and unplug it, then remove the filter and rinse it under the tap. Check that the drain hose is not kinked. Wear gloves, as broken glass may collect in the sump. If the code returns after a restart, call service; do not open the pump yourself.
  supports:
    - "E4 means your Halvard DW60 isn't draining, so unplug it, clean the filter and look for kinks in the hose."
    - "Protect your hands, since there could be glass in the sump."
    - "Should the error come back, leave the pump alone and contact service."
  refutes:
    - "E4 means that the dishwasher isn't filling with water."
    - "If the code comes back, open the pump and clear it yourself."
  neither:
    - "Rinse the filter under the tap and scrub it with a soft brush."
    - "Repairs for E4 are covered by the warranty."
- source: |
    To restart the router, press Reset briefly; your settings are kept. To restore factory defaults, hold Reset for 12 seconds until the light flashes amber. This erases your Wi-Fi name and password, and the ones printed on the label apply again. Do not disconnect power while the light is flashing.
  supports:
    - "A quick press only reboots the router, whereas a 12-second hold wipes your settings."
    - "After a factory reset, connect using the details on the label."
    - "Keep it plugged in for as long as the light flashes."
  refutes:
    - "Your custom Wi-Fi password survives a factory reset."
  neither:
    - "Use a paperclip to hold Reset for 12 seconds."
    - "A factory reset doesn't change the firmware version."
  answers:
    - ["Does a brief press erase my settings?", "No.", supports]
    - ["What colour does the light flash?", "Green.", refutes]
- question: Why does the VPN keep disconnecting?
  source: |
    If the VPN drops every few minutes on home Wi-Fi, open Preferences and change the protocol from UDP to TCP. TCP is slightly slower but more stable. If it drops exactly every ten hours, that is the session limit and you simply need to sign in again. The VPN is not needed in the office.
  supports:
    - "For frequent drops at home, switch to TCP in Preferences, trading a little speed for stability."
    - "Being cut off after ten hours is expected, and signing back in fixes it."
    - "You can do without the VPN when you're at the office."
  refutes:
    - "For frequent drops at home, switch from TCP to UDP."
    - "TCP is both faster and more stable."
  neither:
    - "Sessions are limited to ten hours for compliance reasons."
    - "Frequent drops are usually caused by outdated router firmware."
- title: Pico Buds 2 > Pairing problems
  source: |
    If only one earbud plays, put both in the case, leave the lid open and hold the case button for eight seconds until the light blinks white. Remove the old entry from your phone's Bluetooth list before pairing again. A red light means the case is below 10% and must be charged before a reset will work.
  supports:
    - "When one of your Pico Buds 2 is silent, reset them by holding the case button for eight seconds with both inside and the lid open."
    - "Forget the earbuds on your phone first, then pair them afresh."
    - "If you see red, charge the case before trying to reset."
  refutes:
    - "Close the lid before you hold the button."
    - "A red light confirms that the reset worked."
  neither:
    - "If you see red, charge the case for 30 minutes."
    - "Resetting also clears your equaliser settings."
- source: |
    Re: streaks on prints. I had the same thing on my Jetta 310. Run the nozzle check first. If the pattern has gaps, run head cleaning, but no more than three times in a row, because it uses a lot of ink. If the pattern is complete, the heads are fine and you need alignment instead. New cartridges made no difference for me.
  supports:
    - "Start with a nozzle check: gaps call for head cleaning, while a complete pattern points to alignment."
    - "Since cleaning consumes plenty of ink, stop after three consecutive cycles."
    - "The poster says that replacing cartridges didn't help."
  refutes:
    - "If the pattern has no gaps, run head cleaning."
    - "The poster solved the streaks with new cartridges."
  neither:
    - "After three cleanings, let the printer rest for 12 hours."
    - "Third-party ink is a common cause of streaks."
- title: IT Help > Locked accounts
  question: I'm locked out. What do I do?
  source: |
    Five wrong passwords lock your account for 20 minutes. You can wait, or unlock it at once in the self-service portal if you have registered a phone number. Repeated lockouts usually come from an old password saved in a mail app. The service desk will never ask for your password and cannot unlock accounts by email.
  supports:
    - "Either wait 20 minutes or, if you have a phone number registered, unlock it yourself through the portal."
    - "If it keeps happening, check whether a mail app is still using your old password."
    - "Emailing the service desk won't get the account unlocked."
  refutes:
    - "The lock lifts after five minutes."
  neither:
    - "The portal unlocks your account by texting a six-digit code to your registered phone."
    - "Passwords expire every 90 days."
  answers:
    - ["Will the service desk ask for my password?", "Yes.", refutes]
    - ["How many wrong passwords cause a lock?", "Five.", supports]
- source: |
    With the system cold, the boiler's gauge should read between 1.0 and 1.5 bar. Below 0.6 bar the boiler shuts down and shows F22. To top up, open both filling valves slowly and close them at 1.2 bar. Never top up while the system is hot. If you need to do this more than once a month, have an engineer check for leaks.
  supports:
    - "F22 appears when the pressure falls under 0.6 bar."
    - "Let the system cool, then open the two valves gradually until the gauge reaches 1.2 bar."
    - "Having to top up every week is a reason to call an engineer."
  refutes:
    - "It's best to top up while the system is hot."
    - "A cold reading of 2.5 bar is within the normal range."
  neither:
    - "Open the two blue filling valves under the boiler slowly."
    - "Bleeding radiators can lower the pressure."
- question: Why won't my Zephyr vacuum charge?
  source: |
    If the Dustling R5 will not charge, wipe the metal contacts on both the robot and the dock with a dry cloth. Make sure the side power switch is on, since the robot does not charge when switched off. A fully drained battery may show no light for the first 15 minutes. Charging is paused below 5°C.
  supports:
    - "The Dustling R5 has to be switched on in order to charge."
    - "Don't worry if there's no light at first, as an empty battery can take a quarter of an hour to show one."
    - "It won't charge in a freezing garage."
  refutes:
    - "Turn the side switch off so that the robot can charge."
  neither:
    - "The Zephyr vacuum doesn't charge when it's switched off."
    - "Wipe the contacts with a dry cloth once a month."
- title: Crema Uno > Descaling
  source: |
    When the orange light stays on, the machine needs descaling. Remove the water filter, fill the tank with one sachet of descaler in 1 litre of water, and hold both cup buttons for three seconds. The cycle takes 25 minutes and must not be interrupted. Rinse with two full tanks afterwards. Do not use vinegar, which damages the seals.
  supports:
    - "A steady orange light on the Crema Uno means it's time to descale."
    - "Avoid vinegar, because it's bad for the seals."
    - "Take the filter out first, let the 25-minute cycle run to the end, and then flush two tanks of water through."
  refutes:
    - "Vinegar is a safe substitute for the descaler."
    - "Leave the water filter in place during descaling."
  neither:
    - "Vinegar damages the seals and voids the warranty."
    - "Most people need to descale every three months."
- source: |
    If an external monitor shows "No signal", first confirm that the right input is selected on the monitor. On the Kelvo 14, only the left USB-C port carries video; the right one is for charging and data. Charge-only cables will not work. Two monitors require the dock, which limits both to 60 Hz.
  supports:
    - "Plug the monitor into the Kelvo 14's left USB-C port, since the right one doesn't output video."
    - "You can run two displays through the dock, at up to 60 Hz each."
    - "Begin by checking the monitor's input source."
  refutes:
    - "Either USB-C port can drive a monitor."
  neither:
    - "With the dock, two monitors can run at 4K and 60 Hz."
    - "Updating the graphics driver often fixes this."
  answers:
    - ["Which port carries video?", "The right one.", refutes]
    - ["Do I need the dock for two monitors?", "Yes.", supports]
- question: Why is my smoke alarm chirping?
  source: |
    One chirp every 40 seconds means the battery is low; replace it with a 9 V alkaline. Three chirps every 40 seconds mean the sensor has reached the end of its life and the whole alarm must be replaced. Pressing Hush silences low-battery chirps for eight hours. Rechargeable batteries must not be used.
  supports:
    - "A single chirp calls for a new 9 V alkaline battery, while triple chirps mean you need a new alarm."
    - "You can quiet the low-battery warning for eight hours with the Hush button."
    - "Don't fit a rechargeable battery."
  refutes:
    - "Three chirps just mean that the battery needs changing."
    - "Hush silences the low-battery chirp permanently."
  neither:
    - "Three chirps mean the sensor has reached the end of its ten-year life."
    - "You should test the alarm weekly."
- title: Driftbox Help > Sync conflicts
  source: |
    When two people edit a file while offline, the app keeps both versions. The first to reach the server keeps the original name, and the other gets "conflicted copy" added to its name. Changes are not merged automatically. To prevent conflicts, right-click a file and choose Lock before editing. Locks expire after 24 hours.
  supports:
    - "Driftbox saves both versions in a conflict, but you'll have to combine them yourself."
    - "The version that's uploaded later is the one labelled as a conflicted copy."
    - "Locking a file before you edit avoids conflicts, and the lock lasts a day."
  refutes:
    - "The later upload overwrites the earlier one."
    - "A lock stays in place indefinitely until you remove it."
  neither:
    - "On paid plans, you can lock a file by right-clicking it."
    - "Conflicted copies don't count toward your storage."
- source: |
    Accepted answer: Your first layer isn't sticking because the nozzle is too far from the bed. Lower the Z offset in 0.02 mm steps until the lines touch each other. Wash the plate with dish soap, not acetone, which ruins the coating. For PLA keep the bed at 60°C and turn the fan off for the first two layers.
  supports:
    - "According to the answer, you should bring the nozzle closer, 0.02 mm at a time, until there are no gaps between lines."
    - "Acetone will destroy the plate's coating, so stick to dish soap."
    - "With PLA, use a 60°C bed and no fan for the first couple of layers."
  refutes:
    - "According to the answer, the nozzle is too close to the bed."
    - "Run the fan at full speed for the first two layers."
  neither:
    - "For PETG, keep the bed at 80°C."
    - "Wash the plate with dish soap to remove fingerprints and glue residue."
- question: My washing machine shakes. Why?
  source: |
    Strong vibration in a new machine is usually caused by the four transit bolts, which must be removed before first use. Keep them for future moves. Otherwise, level the machine by turning its feet and tighten the lock nuts. A single heavy item can unbalance the drum, in which case the machine lowers the spin speed automatically.
  supports:
    - "If the machine is new, the likeliest cause is that the transit bolts are still in."
    - "Hang on to the bolts in case you move it later."
    - "It spins more slowly by itself when one heavy item throws the drum off balance."
  refutes:
    - "The transit bolts should stay in during use."
  neither:
    - "Remove the four transit bolts with the supplied spanner."
    - "An anti-vibration mat can reduce the shaking."
  answers:
    - ["Should I throw the bolts away?", "Yes.", refutes]
    - ["How many transit bolts are there?", "Four.", supports]
- title: Voltaro City e-bike > Battery care
  source: |
    For storage longer than a month, leave the battery at about 60% in a dry room between 10 and 20°C. Range can fall by up to 30% in cold weather; this is temporary. After a winter ride, let the battery warm up for an hour before charging. WARNING: never charge a battery that is swollen or cracked.
  supports:
    - "Store the Voltaro City's battery partly charged, at around 60%, if you won't ride for several months."
    - "Losing some range in the cold is not permanent."
    - "A cracked or swollen battery must not go on the charger."
  refutes:
    - "Charge the battery fully before long-term storage."
    - "Plug the battery in immediately after a winter ride."
  neither:
    - "Let the battery warm up for an hour to prevent condensation."
    - "The battery is good for about 800 charge cycles."
- source: |
    If messages stay in the Outbox, check the attachment size first: the limit is 25 MB per message, and one oversized message blocks everything queued behind it. Switch to Work Offline, delete or edit that message, and go back online. A mailbox that is over quota can still receive mail but cannot send.
  supports:
    - "A single message over 25 MB can hold up the rest of your outgoing mail."
    - "To clear it, go offline, fix or remove the large message, and then reconnect."
    - "Being over quota stops you sending, though incoming mail still arrives."
  refutes:
    - "Being over quota stops incoming mail, though you can still send."
    - "An oversized message is skipped while the others go out normally."
  neither:
    - "Your mailbox quota is 50 GB."
    - "The 25 MB limit can't be raised."
- question: I got a new phone. How do I get my codes back?
  source: |
    If you still have the old phone, open the authenticator and choose Transfer accounts. If not, sign in with one of your ten backup codes; each works once. With neither, submit a recovery request with photo ID, which takes three to five business days. Support agents cannot turn off two-step verification over chat.
  supports:
    - "Use Transfer accounts on your old phone, or sign in with a backup code if that phone is gone."
    - "Without the phone or the codes, you'll need photo ID and a wait of up to five business days."
    - "A backup code can't be used twice."
  refutes:
    - "A chat agent can disable two-step verification for you."
  neither:
    - "Choose Transfer accounts and scan the QR code with your new phone."
    - "Recovery requests are free of charge."
  answers:
    - ["Is ID needed for a recovery request?", "No.", refutes]
    - ["Can I reuse a backup code?", "No.", supports]
    - ["Do backup codes expire?", "No.", neither]
- title: Norda fridge-freezer > Noises
  source: |
    Gurgling and occasional clicking are normal and come from the refrigerant and thermostat respectively. A rattle usually means that the appliance is touching a wall; leave 5 cm behind it. A loud scraping that stops when you open the freezer door points to ice on the fan. Defrost for 24 hours. Never chip ice away with a knife.
  supports:
    - "There's no need to worry if your Norda gurgles, as that's just the refrigerant."
    - "If it rattles, move it so that there's a 5 cm gap at the back."
    - "Scraping that stops when the freezer is opened suggests an iced-up fan, which calls for a day of defrosting."
  refutes:
    - "The clicking comes from the refrigerant and the gurgling from the thermostat."
    - "You can speed things up by chipping off the ice with a knife."
  neither:
    - "Ice builds up on the fan because of a worn door seal."
    - "It's normal for the sides to feel warm."
- source: |
    Moderator reply: The crash on launch affects only version 2.3 on older integrated graphics. Until the patch is out, add `-safemode` to the launch options or roll back to 2.2. Saves made in 2.3 will not load in 2.2, so back them up first. Reinstalling does not help, and mods are not the cause.
  supports:
    - "As a stopgap, you can launch with `-safemode` or return to version 2.2."
    - "Don't bother reinstalling, since it won't fix the crash."
    - "If you roll back, you won't be able to open your 2.3 saves."
  refutes:
    - "The moderator blames the crash on mods."
    - "The crash affects every player on 2.3, whatever their graphics."
  neither:
    - "The patch is due next week."
    - "Adding `-safemode` avoids the crash by disabling shadows."
- question: Why won't the mower start?
  source: |
    The engine will not start unless the safety bar is held against the handle. For a cold engine, press the primer three times; do not prime a warm engine. If you smell petrol, it is flooded: wait 15 minutes and try again without priming. Replace fuel older than 30 days. Disconnect the spark plug lead before touching the blade.
  supports:
    - "Make sure that you're holding the safety bar, and prime three times only if the engine is cold."
    - "A petrol smell signals flooding, so leave it for a quarter of an hour."
    - "Fuel that has sat for two months should be replaced."
  refutes:
    - "If it's flooded, prime it three more times and retry immediately."
    - "Keep the spark plug lead connected while working on the blade."
  neither:
    - "Replace fuel older than 30 days, as it gums up the carburettor."
    - "A dirty air filter can also prevent starting."
- title: Tillpoint card reader > Offline payments
  source: |
    When the connection drops, the device stores chip payments of up to $100 each and uploads them on reconnection. Contactless payments and refunds are unavailable offline. Stored payments expire if they are not uploaded within 72 hours. Do not sign out while payments are pending, or they will be lost. You are liable for any that are later declined.
  supports:
    - "The Tillpoint reader can take chip payments of $100 or less offline, provided you reconnect within three days."
    - "Stay signed in until pending payments have been uploaded."
    - "If an offline payment is later declined, you bear the loss."
  refutes:
    - "Customers can still tap to pay while you're offline."
  neither:
    - "The reader stores up to 200 chip payments of $100 or less."
    - "There's no extra fee for offline payments."
  answers:
    - ["Can I issue a refund offline?", "Yes.", refutes]
    - ["How long do I have to upload?", "72 hours.", supports]
- source: |
    If others cannot hear you in a call, check that the browser has microphone permission by clicking the padlock in the address bar. Then choose the right device under Settings > Audio. Close other calling apps, which can hold the microphone exclusively. If they hear an echo, use headphones. After changing permissions, you must reload the page.
  supports:
    - "Grant microphone access through the padlock icon and then refresh the page."
    - "Another calling app may be hogging your microphone, so quit it."
    - "Headphones are the suggested fix for echo."
  refutes:
    - "Permission changes apply instantly, with no reload needed."
    - "You pick the microphone under Settings > Video."
  neither:
    - "For echo, use headphones or turn on noise suppression."
    - "Bluetooth headsets aren't supported."
- question: My phone fell in water. It's only a week old, what should I do?
  source: |
    If the liquid warning appears, unplug the cable and tap the phone gently with the port facing down. Leave it in a ventilated place for at least five hours. Do not use a hair dryer or put it in rice. Wireless charging remains safe if the back is dry. Liquid damage is not covered by the standard warranty.
  supports:
    - "Disconnect it, tap out the water with the port downward, and let it air for five hours or more."
    - "Skip the rice and the hair dryer."
    - "You can still charge wirelessly, as long as the back isn't wet."
  refutes:
    - "The standard warranty will pay for water damage."
    - "An hour of drying is enough."
  neither:
    - "Your phone is only a week old."
    - "Don't use rice, because grains can lodge in the port."
- title: Gatewise garage opener > Door will not close
  source: |
    If the door reverses and the lamp flashes ten times, the safety beam is blocked or misaligned. The sending sensor shows amber and the receiving sensor shows green; adjust the receiver until its light is steady. Meanwhile you can close the door by holding the wall button, but not with the remote. Never adjust the springs yourself.
  supports:
    - "Ten flashes on a Gatewise opener point to an obstructed or misaligned safety beam."
    - "Move the receiving sensor until its green light stays on."
    - "Until it's fixed, keep the wall button pressed to shut the door."
  refutes:
    - "Until it's fixed, hold the remote's button to shut the door."
    - "The receiving sensor has the amber light."
  neither:
    - "Direct sunlight can interfere with the sensors."
    - "Ten flashes mean a blocked beam, and five mean an overheated motor."
- source: |
    Update error 0x51 means there is not enough free space; the installer needs 20 GB on the system drive. Run Storage Cleanup, which removes temporary files but leaves your documents alone. Space on external drives does not count. Error 0x73 is a corrupted download: clear the update cache and try again. Keep laptops plugged in throughout.
  supports:
    - "To get past 0x51, free up space until the system drive has 20 GB available."
    - "Storage Cleanup won't delete your documents."
    - "For 0x73, empty the update cache and retry, as the download is damaged."
  refutes:
    - "Attaching an external drive with 20 GB free satisfies the requirement."
  neither:
    - "The update takes about 45 minutes, so keep your laptop plugged in."
    - "Error 0x73 is most often caused by antivirus software."
  answers:
    - ["Which error means low disk space?", "0x73", refutes]
    - ["Should the laptop stay plugged in?", "Yes.", supports]
- question: Why does my hob keep switching off?
  source: |
    A flashing U means the pan is unsuitable or missing, and the zone turns off after one minute. A pan is suitable if a magnet sticks to its base. Liquid on the touch controls switches off all zones; wipe them dry. H shows that the surface is still hot and is not a fault. L means the child lock is on.
  supports:
    - "It may be a spill on the controls, which shuts down every zone, or a pan that the hob can't use."
    - "You can test a pan by seeing whether a magnet clings to the bottom."
    - "An H is just a warning that the surface is hot."
  refutes:
    - "An L means that the pan is unsuitable."
    - "Liquid on the controls turns off only the nearest zone."
  neither:
    - "L means the child lock is on, and holding the key symbol releases it."
    - "Pans must be at least 12 cm across."
- title: Campus IT > Printing
  source: |
    Jobs wait in the queue for 18 hours and can be released at any campus printer by tapping your ID card. You are charged on release, not on sending. If your card is not recognised, sign in once at the printer with your username to link it. For jams, do not open the printer; report the number on its label for a refund.
  supports:
    - "You only pay for jobs that you actually release."
    - "An unrecognised card can be linked by logging in at the printer one time."
    - "If the paper jams, report the printer's number rather than opening it up."
  refutes:
    - "You have to collect your job from one specific printer."
    - "Jobs remain in the queue for two days."
  neither:
    - "Refunds for jams are paid within three days."
    - "You can release jobs with your ID card or the campus app."
- source: |
    I fixed this on my Tessaro NAS last month. A degraded array still works, but it has no redundancy, so back up before anything else. Replace the drive with the red light; the new one must be the same size or larger. You don't have to power down. My rebuild took 14 hours, and everything was slower meanwhile.
  supports:
    - "Make a backup first, because the array has no redundancy while it's degraded."
    - "You can swap the drive with the NAS running, and a bigger replacement is fine."
    - "One user reported reduced performance during a 14-hour rebuild."
  refutes:
    - "A smaller replacement drive will work too."
    - "A degraded array is unusable until it has been rebuilt."
  neither:
    - "The poster's 8 TB drive took 14 hours to rebuild."
    - "The replacement doesn't have to be the same brand."
- question: Why is the sound out of sync on my soundbar?
  source: |
    If the sound lags behind the picture, set the TV's audio output to PCM and turn off surround processing. If the sound comes before the picture, raise Audio Delay on the soundbar, in 10 ms steps up to 300 ms. Bluetooth adds the most delay, so use HDMI where possible. The delay setting is stored separately for each input.
  supports:
    - "When the audio is early, increase Audio Delay; when it's late, switch the TV to PCM and disable surround processing."
    - "HDMI is a better choice than Bluetooth for keeping things in sync."
    - "Changing the delay on one input won't affect the others."
  refutes:
    - "When the audio is late, the fix is to increase Audio Delay."
  neither:
    - "Use the remote's arrow keys to raise the delay in 10 ms steps."
    - "Streaming apps are more prone to this than live TV."
  answers:
    - ["What's the maximum delay?", "300 ms.", supports]
    - ["Which connection adds the most delay?", "HDMI.", refutes]
- title: Stitchwell 70 > Skipped stitches and tangles
  source: |
    Loops on the underside of the fabric are caused by the upper thread, not the bobbin. Rethread with the presser foot raised so that the thread seats in the tension discs. Skipped stitches usually mean a bent or blunt needle; change it after every eight hours of sewing. Use a ballpoint needle for knits. Switch off before changing needles.
  supports:
    - "If your Stitchwell 70 leaves loops underneath, lift the presser foot and redo the upper thread."
    - "A worn or bent needle is the usual reason for skipped stitches, so turn the machine off and fit a new one."
    - "Knit fabrics call for a ballpoint needle."
  refutes:
    - "Loops underneath are a bobbin problem."
    - "Lower the presser foot before rethreading."
  neither:
    - "Use a size 80 ballpoint needle for knits."
    - "The machine doesn't need oiling."
